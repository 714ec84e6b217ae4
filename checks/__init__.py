"""Intervals, verdicts, result records and the run that produces them."""
