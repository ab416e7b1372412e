"""Resampling, intervals, tests and multiplicity."""
