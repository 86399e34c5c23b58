"""Length limits on prompts and shell commands."""
