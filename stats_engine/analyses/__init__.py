"""Comparisons, groups, seeds, missing results, thresholds, runs and planning."""
