"""Prevents prose and code tells, and measures what gets through."""
