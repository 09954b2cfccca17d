"""Count the reports of bugs that cross all three axes or run on generated inputs, and the opt-outs by kind.

It reads the records and runs nothing. A test crosses an axis if it has cells on more than one of its settings.
"""

import argparse
import re
from collections import Counter

from gnnrepro.model.catalogue import read_bugs
from gnnrepro.model.cells import AXES
from gnnrepro.model.files import read_python
from gnnrepro.model.opt_outs import KINDS, axis_of, kind_of

NO_KIND = "Of no kind"


def crosses(module, function, axes=tuple(AXES)):
    cells = [cell for check in module.checks.values() if check.function == function for cell in check.cells]
    return all(len({getattr(cell, axis) for cell in cells}) > 1 for axis in axes)


def generates_graphs(module):
    return bool(re.search(r"@given_(hetero_)?graphs", read_python(module.path)))


def opt_outs(checks):
    """Each axis that these tests narrow, with the kind of its reason."""
    reasons = (pair for check in checks for pair in check.only.items())
    return {(axis_of(setting), kind_of(setting, reason) or NO_KIND) for setting, reason in reasons}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", action="store_true", help="name the reports that have a reason of no kind")
    names = parser.parse_args().names
    bugs = [module for module in read_bugs().values() if not module.bug.on_purpose]
    shares = {
        "`test_reported` crosses all three axes": lambda module: crosses(module, "test_reported"),
        "So does `test_workaround`": lambda module: (
            crosses(module, "test_reported") and crosses(module, "test_workaround")
        ),
        **{
            f"`test_reported` crosses the {axis}": lambda m, axis=axis: crosses(m, "test_reported", [axis])
            for axis in AXES
        },
        "A test runs on generated graphs": generates_graphs,
        "A test runs on generated inputs of any sort": lambda module: any(c.generated for c in module.checks.values()),
    }
    print(f"| Of {len(bugs)} reports of bugs | Reports | Share |\n|---|---|---|")
    for label, holds in shares.items():
        count = sum(map(holds, bugs))
        print(f"| {label} | {count} | {count / len(bugs):.0%} |")

    found = {module.report: opt_outs(module.checks.values()) for module in bugs}
    counts = Counter(pair for pairs in found.values() for pair in pairs)
    print(f"\n| Reports with an opt-out, in any test | {' | '.join(AXES).title()} |\n|---|---|---|---|")
    for kind in (*KINDS, NO_KIND):
        if any(counts[axis, kind] for axis in AXES):
            print(f"| {kind} | {' | '.join(str(counts[axis, kind] or '') for axis in AXES)} |")
    if names:
        print("\n" + " ".join(report for report, pairs in found.items() if any(kind == NO_KIND for _, kind in pairs)))


if __name__ == "__main__":
    main()
