"""The error that users can mend themselves."""


class InputError(ValueError):
    """Bad input or a bad setting. The message names the place; commands print it and exit 2."""
