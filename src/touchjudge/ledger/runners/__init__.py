"""Which checks a command line ran, and how each came out."""
