"""Measure spamnb's commands beside bogofilter's: `benchmarks.accuracy` and `benchmarks.speed`."""
