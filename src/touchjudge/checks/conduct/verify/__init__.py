"""The user's own checks at the end of a turn: which are due, and what is said of them. The runtime runs them."""
