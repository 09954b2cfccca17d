"""The real solvers, on small channels and indexes of our own."""

import json
import sys
from pathlib import Path

import pytest

from gnnrepro.runner.stacks import conda, pypi, stack
from gnnrepro.runner.stacks.matrix import Entry, read_matrix
from gnnrepro.runner.stacks.recipe import Lock, Recipe
from gnnrepro.runner.stacks.releases import releases_of
from gnnrepro.runner.stacks.requirement_files import read_recipe
from gnnrepro.runner.stacks.sources import Source


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GNNREPRO_CACHE", str(tmp_path / "cache"))


def channel(folder, **subdirs):
    """Each subdir lists `name=version`, with what it depends on after spaces."""
    for subdir, packages in {"noarch": [], **subdirs}.items():
        records = {}
        for pin, *depends in map(str.split, packages):
            name, version = pin.split("=")
            record = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": depends}
            records[f"{name}-{version}-0.conda"] = record
        (folder / subdir).mkdir(parents=True)
        (folder / subdir / "repodata.json").write_text(json.dumps({"packages": {}, "packages.conda": records}))
    return folder.as_uri()


@pytest.mark.parametrize(
    ("platform", "name", "recipe"), [("osx-arm64", "both", "3.11"), ("win-64", "pyg in place of both", "3.12")]
)
def test_with_no_lock_a_stack_is_solved_afresh_or_gives_way(tmp_path, monkeypatch, capsys, platform, name, recipe):
    builds = {"osx-arm64": ["python=3.11", "dgl=2.3.0"], "win-64": ["python=3.11"]}
    fallback = Entry("pyg", "", Recipe("3.12", pip=("torch-geometric",)), tmp_path / "matrix.yaml")
    both = Recipe("3.11", ("dgl=2.3.0",), channels=(channel(tmp_path / "channel", **builds),))
    entry = Entry("both", "", both, tmp_path / "matrix.yaml", fallback)
    entry.save_lock("linux-64", Lock(("dgl=2.3.0=0",)))
    built = []
    monkeypatch.setattr(conda, "platform", lambda: platform)
    monkeypatch.setattr(stack, "build", lambda *asked: built.append(asked) or (Path(sys.executable), Lock()))

    assert stack.prepare(Source("both", entry, ("both",))).name == name
    assert [(asked.python, lock) for _, asked, lock in built] == [(recipe, None)]
    notice = "no build for win-64, so pyg takes its place. What needs dgl is not run."
    assert (notice in capsys.readouterr().err) == (platform == "win-64")


def test_the_default_gives_way_to_a_stack_without_dgl():
    recipe = read_matrix()["default"].fallback.recipe
    assert not recipe.conda and {line.partition("==")[0] for line in recipe.pip} == {"torch", "torch-geometric"}


def test_a_dependency_is_found_behind_another_channel(tmp_path):
    first = channel(tmp_path / "first", noarch=["python=3.11", "ffmpeg=4"])
    second = channel(tmp_path / "second", noarch=["ffmpeg=6", "dgl=2 ffmpeg>=5"])
    assert conda.can_solve(Recipe("3.11", ("dgl",), channels=(first, second)))
    assert not conda.can_solve(Recipe("3.11", ("ffmpeg=5",), channels=(first, second)))


def test_a_busy_channel_is_asked_again(tmp_path, server):
    channel(tmp_path / "channel", noarch=["dgl=2.3.0"])
    server.busy.append("/channel/noarch/repodata.json")
    assert conda.versions("dgl", Recipe("3.11", channels=(f"{server.url}/channel",))) == {"2.3.0"}
    assert not server.busy


@pytest.mark.parametrize(
    ("lines", "chosen"),
    [("", {"torch==2.0", "numpy==2.0"}), ("--pre", {"torch==2.1rc1", "numpy==2.0"}), ("-c c.txt", {"numpy==1.0"})],
)
def test_a_files_options_reach_uv(checkout, lines, chosen):
    for name, version in (("torch", "2.0"), ("torch", "2.1rc1"), ("numpy", "1.0"), ("numpy", "2.0")):
        checkout.publish(name, version, "")
    (checkout.scratch / "c.txt").write_text("numpy<2")
    (checkout.scratch / "r.txt").write_text(f"torch\n-i index\n{lines}")
    recipe = read_recipe(checkout.scratch / "r.txt")
    assert chosen <= set(pypi.choose("s", recipe, [*recipe.pip, "numpy"], Path(sys.executable)))


def test_releases_are_listed_where_uv_would_look(checkout, monkeypatch):
    checkout.publish_torch("0.0.7")
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"mine={checkout.env['UV_DEFAULT_INDEX']}")
    page = f"--find-links {(checkout.scratch / 'index' / 'torch').as_uri()}"
    for options in ((), ("--no-index", page)):
        assert list(map(str, releases_of("torch", Recipe("", pip_options=options), Lock()))) == ["0.0.7"]
