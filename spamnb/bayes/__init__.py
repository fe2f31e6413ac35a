"""Estimators: arrays in, log-probability tables out. No mail and no files."""
