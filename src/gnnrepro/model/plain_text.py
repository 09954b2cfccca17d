"""Text from a file or a library, made unable to steer a terminal or to pass for a line of ours."""

import re

_CONTROLS = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
_COLOURS_AND_CONTROLS = re.compile(rf"\x1b\[[0-9;]*[A-Za-z]|[{_CONTROLS}]")
_BREAKS_AND_CONTROLS = re.compile(rf"[\n{_CONTROLS}]")


def without_controls(text: str) -> str:
    """Line breaks and tabs stay."""
    return _COLOURS_AND_CONTROLS.sub("", text)


def printable(text: str) -> str:
    """A GitHub runner obeys `##[command]` anywhere in a line."""
    return without_controls(text).replace("##[", "## [")


def on_one_line(name: str) -> str:
    """A line break or a control character is spelt out, as in `a\\nb`."""
    return printable(_BREAKS_AND_CONTROLS.sub(lambda found: ascii(found[0])[1:-1], name))
