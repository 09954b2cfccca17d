"""An exception as plain data."""

from __future__ import annotations

import re
import traceback

from gnnrepro.harness.compare import WrongValueError
from gnnrepro.model import results
from gnnrepro.model.results import Failure


def failure_of(error: BaseException) -> Failure:
    kind = results.WRONG_VALUE if isinstance(error, WrongValueError) else results.RAISED
    # DGL puts the time before a message, and its native stack after it.
    text = re.sub(r"^\[\d\d:\d\d:\d\d\] ", "", str(error).partition("\nStack trace:")[0].strip())
    if not text and error.__traceback__:  # A bare `assert` says nothing, so its line has to.
        text = traceback.extract_tb(error.__traceback__, limit=-1)[0].line or ""
    return Failure(kind, text, tuple(cls.__name__ for cls in type(error).__mro__))


def traceback_of(error: BaseException) -> str:
    from_the_test = error.__traceback__.tb_next if error.__traceback__ else None
    return "".join(traceback.format_exception(type(error), error, from_the_test))
