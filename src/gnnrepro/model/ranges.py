"""Whether a version is in a range. It uses no library, since exported scripts carry it."""

from __future__ import annotations

import operator
import re
from functools import lru_cache

_SIGNS = {"<": "lt", "<=": "le", "==": "eq", "===": "eq", "!=": "ne", ">=": "ge", ">": "gt"}


@lru_cache(maxsize=None)
def is_within(version: str, alternatives: str) -> bool:
    """`A || B` joins ranges, and "" is any version. `2.6.0a0+git1` counts as 2.6.0."""
    found = re.match(r"v?(\d{1,100}(?:\.\d{1,100})*)", version)
    ranges = (re.findall(r"([<>=!~]+)\s*v?(\d+(?:\.\d+)*)([^,\s]*)", part) for part in alternatives.split("||"))
    return found is not None and any(all(_holds(found[1], *clause) for clause in clauses) for clauses in ranges)


def _holds(version: str, sign: str, bound: str, suffix: str) -> bool:
    if sign == "~=":
        return _holds(version, ">=", bound, suffix) and _holds(version, "==", bound.rpartition(".")[0], ".*")
    length = bound.count(".") + 1 if suffix == ".*" else 8
    ours, theirs = ([*map(int, text.split(".")), *[0] * 8][:length] for text in (version, bound))
    # A bound such as 2.0rc1 lies just below its release, and one such as 2.0.post1 just above.
    offset = 0 if suffix in ("", ".*") else 1 if re.match(r"\W?(post|\+)", suffix) else -1
    return bool(getattr(operator, _SIGNS[sign])((ours, 0), (theirs, offset)))
