"""The ways into the engine from a running host."""
