"""What an agent's message says about its own work: clauses, and the claims in them."""
