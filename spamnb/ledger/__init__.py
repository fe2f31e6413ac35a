"""What was learned, in SQLite, and the rule that decides each label."""
