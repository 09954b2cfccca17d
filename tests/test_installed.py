"""The wheel, unpacked and made read-only, used from a folder that is no checkout."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
SUITE = ("conftest.py", "pytest.ini", "matrix.yaml", "sweep.yaml", "fixtures", "locks", "properties", "repros")


def files_in(path):
    found = (each for each in [path, *path.rglob("*")] if each.is_file())
    return {each for each in found if "__pycache__" not in each.parts and not each.name.startswith(".")}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("an install")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    paths = list((folder / "site").rglob("*"))
    for path in paths:
        path.chmod(0o555)
    yield folder / "site"
    for path in paths:
        path.chmod(0o755)


def test_the_wheel_holds_the_whole_package_and_suite(site):
    expected = {path.relative_to(ROOT / "src") for path in files_in(ROOT / "src" / "gnnrepro")}
    expected |= {"gnnrepro/suite" / path.relative_to(ROOT) for name in SUITE for path in files_in(ROOT / name)}
    assert {path.relative_to(site) for path in files_in(site / "gnnrepro")} == expected


def test_it_adds_nothing_to_another_projects_pytest_or_imports(site):
    (info,) = site.glob("*.dist-info")
    assert set(site.iterdir()) == {site / "gnnrepro", info}
    assert [line for line in (info / "entry_points.txt").read_text().splitlines() if "[" in line] == [
        "[console_scripts]"
    ]


def test_a_run_writes_nothing_into_the_install(site, checkout):
    before = set(site.rglob("*"))
    env = checkout.env | {"PYTHONPATH": str(site)}
    command = [sys.executable, "-B", *checkout.command("run", checkout.venv(), "--results=out.json")[1:]]
    done = subprocess.run(
        [*command, "--", "imports::torch"], cwd=checkout.scratch, env=env, capture_output=True, text=True
    )
    assert "1 passed" in done.stdout and (checkout.scratch / "out.json").exists(), done.stdout + done.stderr
    assert set(site.rglob("*")) == before  # Permissions would not stop root.
