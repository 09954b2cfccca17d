"""`gnnrepro stacks --lock`."""

import sys
from pathlib import Path

import pytest

from gnnrepro.runner.cli import main
from gnnrepro.runner.commands import stacks
from gnnrepro.runner.stacks import conda
from gnnrepro.runner.stacks.matrix import read_matrix
from gnnrepro.runner.stacks.recipe import Lock

MATRIX = """
format: 1
stacks:
  mine: {python: 3.11, pip: [torch]}
  daily: {python: 3.11, pip: [torch], floating: releases}
"""
SOLVED = Lock(("python=3.11.9=h0",), ("torch==2.0.0",))


@pytest.fixture
def matrix(tmp_path, monkeypatch):
    monkeypatch.setattr(stacks, "build", lambda name, recipe: (Path(sys.executable), SOLVED))
    (tmp_path / "matrix.yaml").write_text(MATRIX)
    return tmp_path / "matrix.yaml"


def test_a_lock_holds_what_was_solved_until_the_entry_changes(matrix):
    assert main(["stacks", "--lock", "mine", "--matrix", str(matrix)]) == 0
    assert read_matrix(matrix)["mine"].lock(conda.platform()) == SOLVED
    matrix.write_text(MATRIX.replace("[torch]}", "[torch, dgl]}"))
    assert read_matrix(matrix)["mine"].lock(conda.platform()) is None


@pytest.mark.parametrize(("name", "cause"), [("daily", "is a floating stack"), ("mien", "Did you mean `mine`?")])
def test_one_bad_name_writes_no_lock(matrix, capsys, name, cause):
    assert main(["stacks", "--lock", "mine", name, "--matrix", str(matrix)]) == 2
    assert cause in capsys.readouterr().err and not (matrix.parent / "locks").exists()
