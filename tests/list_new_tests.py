"""Lists the tests that the suite has gained, as a new edition. A waiver tells by these lists which came after it."""

from gnnrepro.model.catalogue import read_modules
from gnnrepro.model.files import write_json
from gnnrepro.runner.gate.editions import FOLDER, listed_tests, next_edition


def unlisted_tests():
    """By their cells, as the lists have them."""
    found = {}
    for module in read_modules():
        for check in module.checks.values():
            ids = [test_id for cell in check.cells if (test_id := module.id_of(check, cell)) not in listed_tests()]
            if ids:
                cells = " ".join(test_id.partition("[")[2][:-1] for test_id in ids)
                found.setdefault(cells, []).append(ids[0].partition("[")[0])
    return found


if __name__ == "__main__":
    if unlisted := unlisted_tests():
        write_json(path := FOLDER / f"{next_edition()}.json", unlisted)
        print(f"Wrote {path}")
