"""Rubrics over edits, results, progress and final claims."""
