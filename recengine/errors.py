"""Errors whose message is written for the person who gave the input."""


class InputError(ValueError):
    """Bad input. Every interface shows the message as it is, without a traceback."""


class DataError(InputError):
    """The ratings cannot be read, or cannot answer what was asked."""


class UnknownIdError(DataError):
    """A user or item that was asked for by name is not in the ratings."""


class InsufficientMemoryError(InputError):
    """The work needs more memory than there is for it at present."""


class OptionError(InputError):
    """A method, measure, parameter or option does not exist or is out of range."""
