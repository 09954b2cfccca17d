"""Where packages come from: a file's own lines, and the settings of uv, pip and conda."""

import json
import venv
from dataclasses import replace

import pytest

from gnnrepro.model.errors import BadInput, CannotTell
from gnnrepro.runner.stacks import builder, cache, conda, offline
from gnnrepro.runner.stacks.interpreter import inspect
from gnnrepro.runner.stacks.recipe import Recipe
from gnnrepro.runner.stacks.requirement_files import read_recipe
from gnnrepro.runner.stacks.sources import read_source
from gnnrepro.runner.stacks.stack import prepare

TOOLS = ("pytest==9.0", "pytest-xdist==3.0", "hypothesis==6.79", "packaging==24.0")


@pytest.fixture
def usual(index, monkeypatch):
    """The index of this machine. A bare venv stands in for the Python from conda."""
    monkeypatch.setattr(conda, "install", lambda name, recipe, locked, prefix: venv.create(prefix, symlinks=True) or ())
    monkeypatch.setenv("UV_DEFAULT_INDEX", link := index("usual", "torch==1.0", "dgl==1.0", *TOOLS))
    return link


@pytest.fixture
def built(tmp_path, usual):
    def build(text, *changes, name="requirements.txt"):
        (tmp_path / name).write_text(text)
        return inspect(prepare(read_source(str(tmp_path / name)), changes).python).distributions

    return build


@pytest.fixture
def pip_conf(tmp_path, usual, monkeypatch):
    def write(text):
        monkeypatch.delenv("UV_DEFAULT_INDEX", raising=False)
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
        # Every key is set, so that none of the system's counts.
        blank = f"[global]\nindex-url = {usual}\nextra-index-url =\nfind-links =\nno-index =\n"
        (tmp_path / "pip.conf").write_text(f"{blank}[install]\n{text}")

    return write


def test_a_files_last_index_overrules_the_first_and_the_machines(built, index):
    first, last = index("first", "torch==3.0"), index("last", "torch==2.0")
    assert built(f"-i {first}\n-i {last}\ntorch")["torch"] == "2.0"


def test_an_index_that_holds_only_torch(built, index):
    only = index("only", "torch==0.5")
    found = built(f"--index-url {only}\ntorch", "dgl==1.0")
    assert (found["torch"], found["pytest"], found["dgl"]) == ("0.5", "9.0", "1.0")
    with pytest.raises(CannotTell, match="dgl"):  # What the file asks for comes from the file's index alone.
        built(f"--index-url {only}\ntorch\ndgl")


def test_a_freeze_finds_its_builds_on_the_wheel_sites(built, index, tmp_path, publish):
    index("sites/torch/cu121", "torch==2.3.1+cu121 nvidia-cublas-cu12", "nvidia-cublas-cu12==12.1")
    publish(tmp_path / "sites/dgl/torch-2.3/cu121/repo.html", "dgl", "2.4.0+cu121")
    found = built("torch==2.3.1+cu121\ndgl==2.4.0+cu121")
    assert (found["torch"], found["dgl"], found["nvidia-cublas-cu12"]) == ("2.3.1+cu121", "2.4.0+cu121", "12.1")


@pytest.mark.parametrize("setting", ["UV_FIND_LINKS", "UV_INDEX", "UV_DEFAULT_INDEX", "uv.toml", "PIP_FIND_LINKS"])
def test_other_sources_make_another_stack(built, index, pip_conf, tmp_path, monkeypatch, setting):
    pip_conf("")
    assert built("torch")["torch"] == "1.0"
    other = index("other", "torch==2.0", *TOOLS)
    monkeypatch.chdir(tmp_path)
    if setting == "uv.toml":
        (tmp_path / "home" / "uv").mkdir()
        (tmp_path / "home" / "uv" / "uv.toml").write_text(f'[[index]]\nurl = "{other}"\ndefault = true')
    else:
        monkeypatch.setenv(setting, "other/torch" if "LINKS" in setting else other)
    assert built("torch")["torch"] == "2.0"


def test_other_sources_make_another_layer_and_offline_the_last_one_serves(
    usual, index, tmp_path, monkeypatch, server, new_venv
):
    source = read_source(str(new_venv(tmp_path / "venv").install("torch", "1.0").path))
    index("usual", "six==1.0")
    index("other", "six==1.0+patched")
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"{server.url}/usual")
    assert inspect(prepare(source, ["six==1.0"]).python).distributions["six"] == "1.0"
    monkeypatch.setenv("UV_FIND_LINKS", str(tmp_path / "other" / "six"))
    fetched = prepare(source, ["six==1.0"]).python
    assert inspect(fetched).distributions["six"] == "1.0+patched"
    monkeypatch.delenv("UV_FIND_LINKS")
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"{server.url}/elsewhere")
    monkeypatch.setenv(offline.VARIABLE, "1")
    assert prepare(source, ["six==1.0"]).python == fetched


def test_pips_settings_are_followed_in_its_order(built, index, pip_conf, monkeypatch, tmp_path):
    missing = (tmp_path / "missing").as_uri()
    mirror, extra = index("mirror", "torch==2.0", *TOOLS), index("extra", "torch==0.1", "dgl==3.0")
    pip_conf(f"index_url = {mirror}\nextra-index-url =\n  {missing}\n  {extra}\nfind-links = {tmp_path / 'missing'}")
    found = built("torch\ndgl")
    assert (found["torch"], found["dgl"]) == ("2.0", "3.0")
    monkeypatch.setenv("PIP_INDEX_URL", index("variable", "torch==1.5", *TOOLS))
    assert built("torch\ndgl")["torch"] == "1.5"


def test_a_venvs_own_pip_conf_counts(pip_conf, index, tmp_path, monkeypatch, new_venv):
    pip_conf("")
    monkeypatch.delenv("PIP_CONFIG_FILE")
    stack = new_venv(tmp_path / "venv").install("torch", "1.0")
    (stack.path / "pip.conf").write_text(f"[install]\nindex-url = {index('own', 'torch==0.0.7')}")
    assert inspect(prepare(read_source(str(stack.path)), ["torch==0.0.7"]).python).distributions["torch"] == "0.0.7"


def test_a_stack_of_the_matrix_takes_only_pips_mirror(pip_conf, index, tmp_path):
    pip_conf(f"extra-index-url = {index('extra', 'torch==2.0')}")
    recipe = Recipe("3.11", pip=("torch",))
    assert "torch==1.0" in builder.build("s", recipe)[1].pip
    pip_conf(f"find-links = {tmp_path / 'extra' / 'torch'}")
    assert "torch==1.0" in builder.build("s", recipe)[1].pip and len(cache.all_built()) == 1
    pip_conf(f"index-url = {index('mirror', 'torch==3.0', *TOOLS)}")
    assert "torch==3.0" in builder.build("s", recipe)[1].pip


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a = b\n\nme-secret", ", line 9"),
        ('index-url = "file:///secret"', ": .*quotes"),
        ("index-url = /secret # a", ": .*comment"),
    ],
)
def test_a_broken_pip_conf_is_named_without_its_password(built, pip_conf, text, cause):
    pip_conf(text)
    with pytest.raises(BadInput, match=rf"pip\.conf{cause}") as refusal:
        built("torch")
    assert "secret" not in str(refusal.value)


def test_an_editable_project_of_a_conda_file_is_installed_with_what_it_needs(built, tmp_path, publish):
    project = tmp_path / "my project"
    publish(project / "index.html", "mine", "1.0", requires=["torch", "dgl; extra == 'graphs'"])
    (project / "backend.py").write_text(
        "import shutil\ndef build_editable(folder, *_, **__):\n"
        "    shutil.copy(name := 'mine-1.0-py3-none-any.whl', folder)\n    return name"
    )
    (project / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    )
    found = built("dependencies:\n- python=3.11\n- pip:\n  - -e .[graphs]", name="my project/environment.yml")
    assert (found["mine"], found["torch"], found["dgl"]) == ("1.0", "1.0", "1.0")


def channel(folder, *pins):
    records = {}
    for name, version, build in (pin.split("=") for pin in ("python=3.11=0", *pins)):
        records[f"{name}-{version}-{build}.conda"] = {
            "name": name,
            "version": version,
            "build": build,
            "build_number": 0,
        }
    (folder / "noarch").mkdir(parents=True)
    (folder / "noarch" / "repodata.json").write_text(json.dumps({"packages": {}, "packages.conda": records}))


@pytest.mark.parametrize(
    "settings",
    [
        "channel_alias: {0}/",
        "ssl_verify: true\ncustom_channels:\n  conda-forge: {0}\n  dglteam: {0}",
        "channels: [{0}/conda-forge/, defaults, {0}/dglteam/label/th23_cu121]",
        "custom_multichannels:\n  conda-forge: [{0}/conda-forge]\nmirrored_channels:\n  dglteam: [{0}/dglteam]",
    ],
)
def test_condas_mirrors_are_followed(index, tmp_path, server, settings):
    channel(tmp_path / "conda-forge", "dgl=2.3.0=0")
    channel(tmp_path / "dglteam/label/th23_cu121", "dgl=2.4.0.th23.cu121=0")
    (tmp_path / "home" / ".condarc").write_text(settings.format(server.url))
    (tmp_path / "environment.yml").write_text("dependencies: [dglteam/label/th23_cu121::dgl]")
    recipe = read_recipe(tmp_path / "environment.yml")
    assert conda.versions("dgl", recipe) == {"2.3.0", "2.4.0.th23.cu121"}
    assert conda.can_solve(replace(recipe, python="3.11"))
    assert not conda.can_solve(replace(recipe, python="3.11", conda=("dglteam/label/th23_cu121::dgl=2.3",)))


def test_condas_settings_are_in_the_key_and_its_channels_follow_a_files(built, tmp_path, monkeypatch):
    asked, install = [], conda.install
    monkeypatch.setattr(conda, "install", lambda *given: asked.append(given[1].channels) or install(*given))
    text = "channels: [conda-forge]\ndependencies: [python=3.11, pip: [torch]]"
    built(text, name="a.yml")
    (tmp_path / "home" / ".condarc").write_text("channels: [defaults, pyg]")
    built(text, name="a.yml")
    built(text.replace("forge", "forge, nodefaults"), name="a.yml")
    assert asked == [("conda-forge",), ("conda-forge", "pyg"), ("conda-forge",)]
