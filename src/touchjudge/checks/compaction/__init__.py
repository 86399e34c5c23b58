"""A soft context budget, and what survives a compaction."""
