"""Measure a method on labelled mail, apart from any model."""
