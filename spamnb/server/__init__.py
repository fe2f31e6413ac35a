"""The daemon: listeners, workers and models, and the two protocols that it speaks."""
