"""Running the engine over transcripts."""
