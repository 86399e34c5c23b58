"""Settings: their schema, the trust split, and the names that other tools use."""
