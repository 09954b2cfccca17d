"""`--with` on stacks for a GPU, against sites that are laid out as PyTorch's, PyG's and DGL's are."""

import subprocess
import sys

import pytest

from gnnrepro.model.errors import CannotTell
from gnnrepro.runner.stacks import conda_changes, layers
from gnnrepro.runner.stacks.interpreter import inspect
from gnnrepro.runner.stacks.recipe import Lock, Recipe
from gnnrepro.runner.stacks.releases import releases_of
from gnnrepro.runner.stacks.sources import read_source
from gnnrepro.runner.stacks.stack import base_of, check_requirements, prepare

CUDA = {"torch": "2.3.1+cu121", "torch_sparse": "0.6.18+pt23cu121", "dgl": "2.4.0+cu121"}


def dgl_files(*torches):
    return {"dgl/__init__.py": "", **{f"dgl/graphbolt/libgraphbolt_pytorch_{torch}.so": "" for torch in torches}}


@pytest.fixture(autouse=True)
def sites(tmp_path, monkeypatch, index, server, publish):
    usual = ["torch==2.7.1 nvidia-cuda-runtime-cu12==12.6.77", "nvidia-cuda-runtime-cu12==12.6.77", "torch==2.4.0"]
    usual += [f"{name}==1.0" for name in ("setuptools", "wheel", "ninja", "numpy", "scipy")]
    monkeypatch.setenv("UV_DEFAULT_INDEX", index("usual", *usual, "dgl==1.1.3", "dgl==2.1.0"))
    for version in ("2.4.0+cu121", "2.4.0+cu118", "2.4.0+cpu", "2.5.1+cu121", "2.7.1+cu118", "2.7.1+cu126"):
        index(f"sites/torch/{version.partition('+')[2]}", f"torch=={version}")
    index("sites/torch/cu121", "torchvision==0.19.0+cu121 torch==2.4.0", "torchvision==0.20.1+cu121 torch==2.5.1")
    pyg, dgl = tmp_path / "sites" / "pyg", tmp_path / "sites" / "dgl"
    for torch, flavour in (("2.3", "cu121"), ("2.4", "cu121"), ("2.4", "cu118"), ("2.4", "cpu"), ("2.7", "cu126")):
        for release in ("0.6.18", "0.6.19"):
            version = f"{release}+pt{torch.replace('.', '')}{flavour}"
            publish(pyg / f"torch-{torch}.0+{flavour}.html", "torch-sparse", version)
    publish(dgl / "torch-2.3/cu121/repo.html", "dgl", "2.3.0+cu121", dgl_files("2.3.1"))
    publish(dgl / "torch-2.3/cu121/repo.html", "dgl", "2.4.0+cu121", dgl_files("2.3.1"))
    publish(dgl / "torch-2.3/repo.html", "dgl", "2.4.0", dgl_files("2.3.1"))
    publish(dgl / "torch-2.4/cu121/repo.html", "dgl", "2.4.0+cu121", dgl_files("2.4.0"))
    publish(dgl / "torch-2.4/cu118/repo.html", "dgl", "2.4.0+cu118", dgl_files("2.4.0"))
    publish(dgl / "torch-2.4/repo.html", "dgl", "2.4.0", dgl_files("2.4.0"))
    publish(dgl / "cu121/repo.html", "dgl", "1.1.3+cu121")
    for site in ("torch", "pyg", "dgl"):
        monkeypatch.setenv(f"GNNREPRO_{site.upper()}_WHEELS", f"{server.url}/sites/{site}")


@pytest.fixture
def venv(tmp_path, new_venv):
    def make(name="venv", **packages):
        made = new_venv(tmp_path / name)
        for package, version in packages.items():
            made.install(package, version)
        if packages.get("dgl", "").startswith("2"):
            (made.site / "dgl" / "graphbolt").mkdir(parents=True)
            (made.site / "dgl" / "graphbolt" / "libgraphbolt_pytorch_2.3.1.so").touch()
        return made

    return make


def libraries(python):
    found = inspect(python).distributions
    return " ".join(found[name] for name in ("torch", "torchvision", "torch-sparse", "dgl") if name in found)


def changed(stack, *lines):
    return libraries(prepare(read_source(str(stack.path)), check_requirements(lines)).python)


@pytest.mark.parametrize(
    ("packages", "lines", "expected"),
    [
        (CUDA, "torch==2.4.0", "2.4.0+cu121 0.6.18+pt24cu121 2.4.0+cu121"),
        (CUDA, "torch==2.4.0 dgl==2.4.0 torch-sparse==0.6.19", "2.4.0+cu121 0.6.19+pt24cu121 2.4.0+cu121"),
        (CUDA, "torch==2.4.0+cu118", "2.4.0+cu118 0.6.18+pt24cu118 2.4.0+cu118"),
        (CUDA, "torch==2.4.0+cpu", "2.4.0+cpu 0.6.18+pt24cpu 2.4.0"),
        (CUDA, "dgl==2.3.0", "2.3.1+cu121 0.6.18+pt23cu121 2.3.0+cu121"),
        (CUDA, "dgl==1.1.3", "2.3.1+cu121 0.6.18+pt23cu121 1.1.3+cu121"),
        (CUDA | {"dgl": "1.1.3+cu121"}, "torch==2.7.1+cu126", "2.7.1+cu126 0.6.18+pt27cu126 1.1.3+cu121"),
        ({"torch": "2.3.1+cu121", "dgl": "1.1.3"}, "dgl==2.4.0", "2.3.1+cu121 2.4.0"),
        ({"torch": "2.3.1+cu121", "dgl_cu113": "0.9.1"}, "dgl", "2.3.1+cu121 2.4.0+cu121"),
        ({"torch": "2.3.1+cu121", "torchvision": "0.18.1+cu121"}, "torch==2.4.0", "2.4.0+cu121 0.19.0+cu121"),
        ({"torch": "2.3.1+cu121"}, "torch>=2.4", "2.5.1+cu121"),
        ({"torch": "2.3.1", "torch_sparse": "0.6.18+pt23cu121"}, "torch==2.7.1", "2.7.1 0.6.18+pt27cu126"),
        ({"torch": "2.3.1", "dgl": "2.1.0"}, "torch==2.4.0", "2.4.0 2.4.0"),
    ],
)
def test_each_package_comes_in_the_build_for_its_torch(venv, packages, lines, expected):
    assert changed(venv(**packages), *lines.split()) == expected


@pytest.mark.parametrize(
    ("packages", "line", "cause"),
    [
        (CUDA, "torch==2.7.1", r"no \+cu121 build.*comes as \+cu118, \+cu126.*--with torch==2.7.1\+cu126"),
        (CUDA, "torch==2.7.1+cu999", r"no \+cu999 build.*comes as \+cu118, \+cu126"),
        (CUDA, "torch==9", "lists no other.*GNNREPRO_TORCH_WHEELS"),
        (CUDA, "torch==2.7.1+cu126", r"no build of dgl for torch 2.7.1\+cu126.*torch-2.7/cu126/repo.html"),
        (CUDA, "dgl==2.1.0", r"no build of dgl==2.1.0 for torch 2.3.1\+cu121"),
        (CUDA, "torch==2.5.1", r"no build of torch-sparse for torch 2.5.1\+cu121"),
    ],
)
def test_a_build_that_does_not_exist_is_refused(venv, packages, line, cause):
    with pytest.raises(CannotTell, match=cause):
        changed(venv(**packages), line)


def test_the_stacks_own_links_lead_to_the_pages_of_the_new_torch(venv, server, monkeypatch):
    for site in ("TORCH", "PYG", "DGL"):
        monkeypatch.delenv(f"GNNREPRO_{site}_WHEELS")
    root = f"{server.url}/sites"
    options = (
        f"--extra-index-url {root}/torch/cu121",
        f"--find-links {root}/pyg/torch-2.3.0+cu121.html",
        f"--find-links {root}/dgl/torch-2.3/cu121/repo.html",
    )
    recipe = Recipe("", pip_options=options, any_index=True)
    python = layers.lay_over("s", inspect(venv(**CUDA).python), ["torch==2.4.0+cu118"], recipe, ours=True)
    assert libraries(python) == "2.4.0+cu118 0.6.18+pt24cu118 2.4.0+cu118"
    assert not [path for path in server.asked if "cu121" in path]


def test_after_conda_changes_torch_pips_companions_follow_it(venv, monkeypatch):
    monkeypatch.setattr(conda_changes.conda, "versions", lambda *_: {"2.4.0"})
    pins = ("torch-sparse==0.6.18+pt23cu121", "dgl==2.4.0+cu121", "numpy==1.0")
    page = "--find-links https://data.pyg.org/whl/torch-2.3.0+cu121.html"
    recipe = Recipe("3.11", ("pytorch=2.3.1",), pip=pins, pip_options=(page,))
    solved, for_pip = conda_changes.change("s", recipe, Lock(("pytorch=2.3.1=cuda120",), pins), ["torch==2.4.0"])
    assert (solved.pip, solved.pip_options) == (("numpy==1.0",), ())

    new = venv("new", torch="2.4.0")
    (new.site / "torch").mkdir()
    (new.site / "torch" / "version.py").write_text("cuda: Optional[str] = '12.1'")
    old = inspect(venv(**CUDA | {"torch": "2.3.1"}).python)
    python = layers.lay_over("s", inspect(new.python), for_pip, recipe, ours=True, old=old)
    assert libraries(python) == "2.4.0 0.6.18+pt24cu121 2.4.0+cu121"


def test_releases_on_a_wheel_site_can_be_bisected(venv):
    found = releases_of("dgl", *base_of(read_source(str(venv(**CUDA).path)))[1:])
    assert sorted(map(str, found)) == ["1.1.3", "2.1.0", "2.3.0", "2.4.0"]


def test_a_mirrors_password_is_not_shown(venv, server, monkeypatch):
    monkeypatch.setenv("GNNREPRO_DGL_WHEELS", server.url.replace("//", "//me:secret@") + "/sites/dgl")
    command = [sys.executable, "-m", "gnnrepro", "stacks", "--fetch", venv(**CUDA), "--with", "dgl==2.1.0"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 3 and "****@" in done.stderr and "secret" not in done.stderr
