"""Whether the table has kept up with the installed release."""

from __future__ import annotations

from typing import Iterable, Mapping

from gnnrepro.harness.cell import Notice
from gnnrepro.harness.compare import assert_equal
from gnnrepro.harness.probes import find_api
from gnnrepro.model.catalogue import read_modules


def check_complete(public: Iterable[str], excluded: Mapping[str, str]) -> None:
    """`public` has dotted names. `excluded` gives a reason for a dotted name, or for its last part."""
    names = sorted(public)
    assert_equal(bool(names), True, "whether any public layer was found")
    library = names[0].partition(".")[0]
    entries = (check for module in read_modules() for check in module.checks.values() if check.is_entry)
    apis = {api for check in entries for api in check.needs}
    # By what they name, since a layer may be public under several names.
    covered = [find_api(api.partition("(")[0]) for api in apis if api.startswith(f"{library}.")]
    lacking = {
        name.rpartition(".")[2]
        for name in names
        if not any(find_api(name) is thing for thing in covered)
        and not (excluded.get(name) or excluded.get(name.rpartition(".")[2]))
    }
    if lacking:
        raise Notice(f"neither in the table nor excluded with a reason: {', '.join(sorted(lacking))}")
