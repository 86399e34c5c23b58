"""Decision models behind an HTTP API. Only `transport` imports an HTTP client."""
