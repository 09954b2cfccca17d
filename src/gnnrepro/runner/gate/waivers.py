"""Findings that a team has accepted, each for a reason and until a date."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import check_format
from gnnrepro.runner import yaml_files

_KEYS = ("finding", "reason", "expires")
_SUGGESTED_DAYS = 30


@dataclass(frozen=True)
class Waiver:
    finding: str
    reason: str
    expires: date  # The last day on which it holds.


def read_waivers(path: Path) -> list[Waiver]:
    data = yaml_files.mapping(yaml_files.read_yaml(path), ("format", "waivers"), str(path))
    check_format(path, data, 1, "waivers file")
    listed = data.get("waivers") or []
    if not isinstance(listed, list):
        raise BadInput(f"{path}: `waivers` must be a list, each entry starting with `- finding:`")
    return [_waiver(entry, f"{path}: waiver {number}") for number, entry in enumerate(listed, 1)]


def ready_to_paste(finding: str, today: date) -> str:
    expires = today + timedelta(_SUGGESTED_DAYS)
    return f"- finding: {finding}\n  reason: Say why this is acceptable.\n  expires: {expires}"


def _waiver(entry: object, where: str) -> Waiver:
    fields = yaml_files.mapping(entry, _KEYS, where)
    finding, reason, expires = (yaml_files.text(fields.get(key), f"{where}: `{key}`") for key in _KEYS)
    try:
        return Waiver(finding.lower(), reason, date.fromisoformat(expires))
    except ValueError:
        raise BadInput(f"{where}: `expires` is `{expires}`, and must be a date such as 2027-01-31") from None
