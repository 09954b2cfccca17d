"""A library that asks for an executable stack. Where glibc is 2.41 or later it does not load; before, it gets one."""

import json
import shutil
import subprocess
import sys

import pytest

from gnnrepro.model.suite import ROOT
from gnnrepro.runner.stacks import cache

pytestmark = pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="builds an ELF library")

LOADING = """
import ctypes, sys
assert ctypes.CDLL(sys.argv[1]).answer() == 42
assert [line.split()[1] for line in open("/proc/self/maps") if "[stack]" in line] == ["rw-p"]
"""
REFUSED = "raise ImportError('libtorch_cpu.so: cannot enable executable stack as shared object requires')"


def loads_without_one(library):
    return subprocess.run([sys.executable, "-c", LOADING, library], capture_output=True).returncode == 0


@pytest.fixture
def download(tmp_path, monkeypatch):
    monkeypatch.setenv("GNNREPRO_CACHE", str(tmp_path / "cache"))
    command = ["cc", "-shared", "-fPIC", "-Wl,-z,execstack", "-x", "c", "-", "-o", tmp_path / "download.so"]
    subprocess.run(command, input=b"int answer(void) { return 42; }", check=True)
    return tmp_path / "download.so"


@pytest.mark.parametrize("link", ["hardlink_to", "symlink_to"])
def test_a_built_stack_loads_and_the_download_is_as_it_was(download, link):
    def build(folder):
        getattr(folder / "libtorch.so.2", link)(download)
        (folder / "libtorch.so").symlink_to("libtorch.so.2")
        (folder / "script.so").write_text("INPUT(libtorch.so)")
        (folder / "lost.so").symlink_to("nothing")
        return {}

    folder = cache.get_or_build("key", "name", build).folder
    assert loads_without_one(folder / "libtorch.so") and (folder / "libtorch.so").is_symlink()
    assert not loads_without_one(download)


def test_a_stack_that_an_earlier_release_built_is_mended_in_place(download):
    home = cache.cache_folder() / "stacks" / "key"
    (home / "abc").mkdir(parents=True)
    (home / "abc" / "libtorch.so").hardlink_to(download)
    (home / "ready.json").write_text(json.dumps({"format": 1, "name": "name", "folder": "abc", "details": {}}))
    assert cache.get_or_build("key", "name", None).folder == home / "abc"
    assert loads_without_one(home / "abc" / "libtorch.so")


def test_a_users_own_stack_is_told_the_cause_and_the_cure(checkout):
    report = "repros/torch/import_executable_stack.py"
    checkout.write(report, (ROOT / report).read_text())
    own = checkout.venv(torch="2.3.1", patch=f"import os\nif 'GLIBC_TUNABLES' not in os.environ:\n    {REFUSED}")
    checkout.env.pop("GLIBC_TUNABLES", None)
    assert checkout.pytest(own).outcomes == {"torch": "known", "test_reported": "known", "test_workaround": "passed"}
    for done in (checkout.gnnrepro("run", own), checkout.gate(own, own)):
        assert done.returncode == 3
        assert "cannot enable executable stack" in done.stdout and "glibc.rtld.execstack=2" in done.stdout
