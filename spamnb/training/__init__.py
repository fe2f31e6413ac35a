"""Everything that changes a model, and fitting the tables."""
