"""What was learned, the saved tables, the trainer and the scorer."""
