"""The exit codes, and the errors that a user sees as a message instead of a traceback."""

from enum import IntEnum


class Exit(IntEnum):
    GOOD = 0
    FINDING = 1
    BAD_INPUT = 2
    CANNOT_TELL = 3


class BadInput(Exception):
    """A name, option or file that the user has to correct."""


class CannotTell(Exception):
    """The input is fine, but there is no answer: a stack cannot be built, or a run did not finish."""
