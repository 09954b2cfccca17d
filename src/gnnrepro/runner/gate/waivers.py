"""Findings that a team has accepted, each for a reason and until a date."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.runner import yaml_files

_KEYS = ("finding", "reason", "expires")
_SUGGESTED_DAYS = 30
_EDITION = re.compile(r"(?<=-[0-9a-f]{12})-([0-9]{1,6})$")


@dataclass(frozen=True)
class Waiver:
    finding: str  # Its id, and then the edition of the suite that gave it, unless that is the first.
    reason: str
    expires: date  # The last day on which it holds.

    @property
    def finding_id(self) -> str:
        return _EDITION.sub("", self.finding)

    @property
    def edition(self) -> int:
        found = _EDITION.search(self.finding)
        return int(found[1]) if found else 0


def read_waivers(path: Path) -> list[Waiver]:
    listed = yaml_files.read_versioned(path, "waivers", "waivers file")
    if not isinstance(listed, list):
        where = yaml_files.place(str(path), listed)
        raise BadInput(f"{where}: `waivers` must be a list, each entry starting with `- finding:`")
    return [_waiver(entry, f"{path}: waiver {number}") for number, entry in enumerate(listed, 1)]


def ready_to_paste(finding: str, today: date, edition: int = 0) -> str:
    name, expires = f"{finding}-{edition}" if edition else finding, today + timedelta(_SUGGESTED_DAYS)
    return f"- finding: {name}\n  reason: Say why this is acceptable.\n  expires: {expires}"


def _waiver(entry: object, where: str) -> Waiver:
    fields = yaml_files.mapping(entry, _KEYS, where)
    for key in _KEYS:
        if key not in fields:
            raise BadInput(f"{yaml_files.place(where, entry)}: `{key}` is missing or empty")
    finding, reason, expires = (yaml_files.text(fields[key], where, key) for key in _KEYS)
    try:
        return Waiver(finding.lower(), reason, datetime.strptime(expires, "%Y-%m-%d").date())
    except ValueError:
        where = yaml_files.place(where, fields["expires"])
        raise BadInput(f"{where}: `expires` is `{expires}`, and must be a date such as 2027-01-31") from None
