"""Judging a change that comes with no transcript."""
