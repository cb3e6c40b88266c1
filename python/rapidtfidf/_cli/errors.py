"""The command's own errors and warnings."""


class UsageError(Exception):
    """The command line is wrong."""


class InputError(ValueError):
    """An input cannot be read. The message names it."""


class InputWarning(UserWarning):
    pass
