"""Configuration for the programs that call spamnb."""
