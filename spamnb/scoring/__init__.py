"""The tables and the scorer: all that a delivery imports of a model."""
