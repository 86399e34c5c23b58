"""A folder for each host: its transcript reader, hook mapping, installer and shim."""
