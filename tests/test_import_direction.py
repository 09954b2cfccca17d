"""Imports point only down, so that a stack needs nothing of the runner, and the runner never loads torch."""

import re

import pytest

from gnnrepro.model.suite import PACKAGE

FRAMEWORKS = ("torch", "dgl", "torch_geometric", "pytest", "hypothesis")


@pytest.mark.parametrize(
    ("part", "forbidden"),
    [
        ("model", ("gnnrepro.harness", "gnnrepro.runner", "yaml", *FRAMEWORKS)),
        ("harness", ("gnnrepro.runner", "yaml", "psutil", "filelock")),
        ("runner", ("gnnrepro.harness", *FRAMEWORKS)),
    ],
)
def test_a_part_imports_only_what_lies_below_it(part, forbidden):
    sources = "\n".join(path.read_text(encoding="utf-8") for path in (PACKAGE / part).rglob("*.py"))
    imported = set(re.findall(r"^\s*(?:from|import) ([\w.]+)", sources, re.MULTILINE))
    assert imported and not [name for name in imported if name.startswith(forbidden)]
