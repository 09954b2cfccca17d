"""Where the suite is, and the hash that tells two suites apart."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Collection

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the suite inside the package; a checkout has it at the top.
ROOT = PACKAGE / "suite" if (PACKAGE / "suite").is_dir() else PACKAGE.parents[1]
TEST_FOLDERS = ("repros", "properties")


def suite_hash(root: Path = ROOT, without: Collection[str] = ()) -> str:
    """Covers everything that decides an outcome, the harness included. `without` names modules, as test ids do."""
    folders = [root / name for name in (*TEST_FOLDERS, "fixtures")] + [PACKAGE / "harness", PACKAGE / "model"]
    digest = hashlib.sha256()
    for folder in folders:
        for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()):
            is_hidden = any(part == "__pycache__" or part.startswith(".") for part in name.split("/"))
            if not is_hidden and f"{folder.name}/{name}" not in without:
                digest.update(name.encode() + b"\0" + (folder / name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
