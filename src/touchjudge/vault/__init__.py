"""A folder of Markdown notes, and its index."""
