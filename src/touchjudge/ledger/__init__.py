"""What a session has shown so far."""
