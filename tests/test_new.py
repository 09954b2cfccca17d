"""`gnnrepro new` writes one file, which fails until it is filled in and harms nothing meanwhile."""

import pytest

from gnnrepro.model.catalogue import read_module
from gnnrepro.runner.cli import main


@pytest.fixture
def clone(tmp_path, monkeypatch):
    (tmp_path / "src" / "gnnrepro").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "src")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "path", "library"),
    [
        ("a_bug", "torch/a_bug.py", "torch"),
        ("DGL\\A-Bug", "dgl/a_bug.py", "dgl"),
        ("repros/pyg/a_bug.py", "pyg/a_bug.py", "torch-geometric"),
    ],
)
def test_it_writes_a_record_that_can_be_read(clone, name, path, library):
    assert main(["new", name]) == 0
    assert [file for file in clone.rglob("*") if file.is_file()] == [clone / "repros" / path]
    module = read_module(clone / "repros" / path)
    assert module.libraries[-1] == library and list(module.bug.symptoms[0].on) == [library]
    assert list(module.checks) == ["test_reported", "test_any_graph", "test_workaround"]


def test_every_test_fails_until_it_is_filled_in(checkout):
    assert checkout.gnnrepro("new", "a_bug").returncode == 0
    done = checkout.pytest(checkout.venv(patch="int64 = None"), "--cell=cpu-fp32-full")
    tests = [test for name, test in done.tests.items() if name.startswith("test_")]
    assert len(tests) == 3 and all(test["outcome"] == "failed" and "TODO" in test["message"] for test in tests)


@pytest.mark.parametrize("name", ["", "../a_bug", "jax/a_bug", "a bug", "_hidden", "conftest", "1st", "a" * 300])
def test_a_bad_name_is_refused(clone, capsys, name):
    assert main(["new", name]) == 2
    assert "is not a name" in capsys.readouterr().err and not (clone / "repros").exists()


def test_no_report_is_overwritten_or_doubled(clone, capsys):
    main(["new", "dgl/a_bug"])
    (clone / "repros/dgl/a_bug.py").write_text("my work")
    assert [main(["new", name]) for name in ("dgl/a_bug", "pyg/a_bug", "scatter_add_narrow_index")] == [2, 2, 2]
    assert capsys.readouterr().err.count("has this name already") == 3
    assert (clone / "repros/dgl/a_bug.py").read_text() == "my work"
