"""Projects that the real uv and the real Poetry lock, on stand-in packages."""

import os
import subprocess

import pytest
from uv import find_uv_bin

from gnnrepro.model.errors import BadInput
from gnnrepro.runner.cli import main
from gnnrepro.runner.stacks import cache
from gnnrepro.runner.stacks.interpreter import inspect
from gnnrepro.runner.stacks.sources import read_source
from gnnrepro.runner.stacks.stack import base_of, prepare

HEAD = '[project]\nname = "mine"\nversion = "1"\nrequires-python = ">=3.10"\n'
FLAVOURS = '[project.optional-dependencies]\ncpu = ["torch==2.0+cpu"]\ncu121 = ["torch==2.0+cu121"]\n'
CONFLICT = '[tool.uv]\nconflicts = [[{ extra = "cpu" }, { extra = "cu121" }]]\n'


@pytest.fixture
def folder(tmp_path, index, server, monkeypatch):
    index(
        "index", "torch==1.0", "torch==2.0+cpu", "torch==2.0+cu121", "dgl==1.0", "trainer==1.0 torch==1.0", "six==1.0"
    )
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"{server.url}/index")
    (tmp_path / "mine").mkdir()
    return tmp_path / "mine"


def run(folder, *command):
    subprocess.run(command, cwd=folder, check=True)


def lock_with_uv(folder, text):
    (folder / "pyproject.toml").write_text(HEAD + text)
    run(folder, find_uv_bin(), "lock", "--quiet")


def installed(stack):
    return base_of(read_source(str(stack)))[0].distributions


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("asked", ["torch==2.0+cpu", "torch==9"])
def test_a_stale_uv_lock_is_refused_even_after_a_build(folder, asked):
    lock_with_uv(folder, 'dependencies = ["torch==1.0"]')
    assert installed(folder) == {"torch": "1.0"}
    lock = (folder / "uv.lock").read_text()
    edit(folder / "pyproject.toml", "torch==1.0", asked)
    with pytest.raises(BadInput, match=r"uv\.lock: is stale"):
        installed(folder)
    assert (folder / "uv.lock").read_text() == lock and not (folder / ".venv").exists()


def test_a_member_of_a_workspace_brings_its_torch_and_can_make_the_lock_stale(folder):
    (folder / "member").mkdir()
    (folder / "member" / "pyproject.toml").write_text(HEAD.replace("mine", "member") + 'dependencies = ["torch==1.0"]')
    lock_with_uv(folder, '[tool.uv.workspace]\nmembers = ["member"]')
    assert installed(folder) == {"torch": "1.0"}
    edit(folder / "member" / "pyproject.toml", "==1.0", ">1")
    with pytest.raises(BadInput, match=r"uv\.lock: is stale"):
        installed(folder)


def test_a_machine_with_another_index_does_not_make_a_lock_stale(folder, index, monkeypatch):
    lock_with_uv(folder, 'dependencies = ["torch==1.0"]')
    monkeypatch.setenv("UV_DEFAULT_INDEX", index("mirror", "torch==1.0"))
    assert installed(folder) == {"torch": "1.0"}


@pytest.mark.parametrize(
    ("text", "suffix", "expected"),
    [
        ('[project.optional-dependencies]\ndocs = ["six"]\nml = ["trainer"]', "", {"torch": "1.0", "trainer": "1.0"}),
        ('dependencies = ["dgl"]\n[dependency-groups]\nml = ["torch==1.0"]', "", {"torch": "1.0", "dgl": "1.0"}),
        (FLAVOURS + 'graphs = ["dgl"]\n' + CONFLICT, "", {"torch": "2.0+cpu", "dgl": "1.0"}),
        (FLAVOURS + CONFLICT, "[cu121]", {"torch": "2.0+cu121"}),
    ],
)
def test_uv_installs_the_parts_that_hold_the_frameworks(folder, text, suffix, expected):
    lock_with_uv(folder, text)
    assert installed(f"{folder}{suffix}") == expected


def test_of_rival_extras_the_one_in_the_projects_venv_is_taken(folder, capsys, new_venv):
    lock_with_uv(folder, FLAVOURS + CONFLICT)
    new_venv(folder / ".venv").install("torch", "2.0+cu121")
    assert installed(folder) == {"torch": "2.0+cu121"}
    assert "mine[cpu]" in capsys.readouterr().err
    for suffix, cause in (("[cpu,cu121]", "cannot be installed together"), ("[cu12]", "Did you mean `cu121`")):
        with pytest.raises(BadInput, match=cause):
            installed(f"{folder}{suffix}")


@pytest.mark.parametrize("needs", ['"six"', "\"torch; sys_platform == 'sunos5'\""])
def test_a_stack_with_no_framework_is_not_kept(folder, needs):
    lock_with_uv(folder, f"dependencies = [{needs}]")
    with pytest.raises(BadInput, match="none of torch"):
        installed(folder)
    assert cache.all_built() == []


def test_an_explicit_index_serves_its_package_after_with(folder, index, server, monkeypatch):
    index("usual", "pytest==9.0", "pytest-xdist==3.0", "hypothesis==6.79", "packaging==24.0")
    index("own", "torch==1.0", "torch==1.5", "pytest==99.0")
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"{server.url}/usual")
    own = f'[[tool.uv.index]]\nname = "own"\nurl = "{server.url}/own"\nexplicit = true\n'
    lock_with_uv(folder, f'dependencies = ["torch==1.0"]\n{own}[tool.uv.sources]\ntorch = {{ index = "own" }}')
    found = inspect(prepare(read_source(str(folder)), ["torch==1.5"]).python).distributions
    assert (found["torch"], found["pytest"]) == ("1.5", "9.0")


@pytest.fixture(scope="module")
def poetry_program(tmp_path_factory, new_venv):
    tool = new_venv(tmp_path_factory.mktemp("poetry") / "venv")
    (tool.site / "tools.pth").unlink()
    run(tool.path, find_uv_bin(), "pip", "install", "--quiet", "--python", tool.python, "poetry>=2")
    return tool.python.parent / "poetry"


@pytest.fixture
def lock_with_poetry(poetry_program, folder, server, monkeypatch):
    monkeypatch.setenv("PATH", f"{poetry_program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("POETRY_KEYRING_ENABLED", "false")
    monkeypatch.setenv("POETRY_CACHE_DIR", str(folder.parent / "poetry"))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)

    def lock(text):
        source = f'[[tool.poetry.source]]\nname = "own"\nurl = "{server.url}/index"\n'
        (folder / "pyproject.toml").write_text(f"{HEAD}{text}\n[tool.poetry]\npackage-mode = false\n{source}")
        run(folder, poetry_program, "lock")

    return lock


def test_poetry_leaves_the_users_environments_alone(lock_with_poetry, folder, monkeypatch, new_venv):
    lock_with_poetry('dependencies = ["torch==1.0"]')
    conda = new_venv(folder.parent / "conda")
    run(folder, "poetry", "env", "use", conda.python)
    assert (folder.parent / "poetry" / "virtualenvs" / "envs.toml").exists()
    theirs = new_venv(folder / ".venv")
    (folder / "poetry.toml").write_text("[virtualenvs]\nin-project = true\ncreate = false\n")
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    monkeypatch.setenv("CONDA_PREFIX", str(conda.path))
    before = [sorted(each.path.rglob("*")) for each in (theirs, conda)]

    assert installed(folder) == {"torch": "1.0"}
    assert [sorted(each.path.rglob("*")) for each in (theirs, conda)] == before

    edit(folder / "pyproject.toml", "==1.0", ">1")
    with pytest.raises(BadInput, match=r"poetry\.lock: is stale"):
        installed(folder)


def test_poetry_installs_an_extra_a_group_and_a_single_page(lock_with_poetry, folder, server, index, publish):
    for version in ("1.1", "1.2"):
        publish(folder.parent / "wheels" / "repo.html", "dgl", version)
    index("index", "pytest==9.0", "pytest-xdist==3.0", "hypothesis==6.79", "packaging==24.0")
    lock_with_poetry(f"""
        [project.optional-dependencies]
        cpu = ["torch==2.0+cpu; extra != 'cu121'"]
        cu121 = ["torch==2.0+cu121; extra != 'cpu'"]
        [tool.poetry.group.graphs]
        optional = true
        dependencies = {{ dgl = {{ version = "1.1", source = "page" }} }}
        [[tool.poetry.source]]
        name = "page"
        url = "{server.url}/wheels/repo.html"
        priority = "explicit"
    """)
    assert installed(folder) == {"torch": "2.0+cpu", "dgl": "1.1"}
    assert inspect(prepare(read_source(str(folder)), ["dgl==1.2"]).python).distributions["dgl"] == "1.2"


@pytest.mark.parametrize("lock", ["uv.lock", "poetry.lock"])
@pytest.mark.parametrize("command", ["known", "run"])
@pytest.mark.parametrize(
    "text",
    [
        "a = " + "[" * 500 + "]" * 500 + "\npackage = " + "[" * 500 + "]" * 500,
        f'[[package]]\nname = "torch"\nversion = "{"1" * 4500}"',
    ],
    ids=["deep", "digits"],
)
def test_a_lock_that_cannot_be_read_exits_with_2(tmp_path, capsys, lock, command, text):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / lock).write_text(text)
    assert main([command, str(tmp_path)]) == 2
    assert f"{lock}: " in capsys.readouterr().err


def test_a_lock_that_only_uv_cannot_read_is_bad_input(folder):
    (folder / "pyproject.toml").write_text(HEAD)
    (folder / "uv.lock").write_text("[" + "a." * 500 + "b]")
    with pytest.raises(BadInput, match=r"uv\.lock"):
        installed(folder)
