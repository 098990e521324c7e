"""Errors that are shown to the user as a message, with no traceback."""


class ArenaError(Exception):
    """The arena could not do what was asked. The message names the cause and the way out."""


class UsageError(ArenaError, ValueError):
    """What was asked makes no sense, such as an unknown bot or a table of eight."""
