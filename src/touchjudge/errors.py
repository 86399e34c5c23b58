"""The error that a user can put right."""


class InputError(Exception):
    """Input that cannot be used. The message names the file and the cause, and the command exits 2."""
