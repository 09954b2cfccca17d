"""Matrix, requirements, conda, waiver and results files, as people save them."""

import json
from datetime import date

import pytest
from packaging.requirements import Requirement
from rattler import MatchSpec

from gnnrepro.model.errors import BadInput, CannotTell
from gnnrepro.runner.gate.waivers import Waiver, read_waivers
from gnnrepro.runner.processes import redact
from gnnrepro.runner.results_files import read_run
from gnnrepro.runner.stacks import conda_changes
from gnnrepro.runner.stacks.matrix import read_matrix
from gnnrepro.runner.stacks.recipe import Lock, Recipe
from gnnrepro.runner.stacks.requirement_files import read_recipe
from gnnrepro.runner.stacks.stack import check_requirements

MATRIX = "format: 1\nstacks:\n  mine:\n    python: 3.10\n    pip: [torch==2.0.1]\n"
WAIVERS = "format: 1\nwaivers:\n- finding: a-1\n  reason: Café\n  expires: 2027-01-31\n"
REQUIREMENTS = """
# A comment
--extra-index-url https://example.org/whl
Torch==2.3.1+cu121 \\
    --hash=sha256:00  # Another
torch_geometric>=2.5 ; python_version > "3.8"
-e .
certifi @ file:///build/certifi
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
def test_how_a_file_was_saved_changes_nothing(tmp_path, encoding, newline):
    def saved(text):
        (tmp_path / "file").write_bytes(text.replace("\n", newline).replace("\\\n\n", "\\\n").encode(encoding))
        return tmp_path / "file"

    assert read_matrix(saved(MATRIX))["mine"].recipe == Recipe("3.10", pip=("torch==2.0.1",))
    assert read_waivers(saved(WAIVERS)) == [Waiver("a-1", "Café", date(2027, 1, 31))]
    assert read_recipe(saved(REQUIREMENTS)) == Recipe(
        "",
        pip=("torch==2.3.1+cu121", 'torch-geometric>=2.5; python_version > "3.8"'),
        pip_options=("--extra-index-url https://example.org/whl",),
        any_index=True,
        flavour="cu121",
    )


def test_no_break_spaces_are_spaces(tmp_path):
    (tmp_path / "file").write_text(MATRIX.replace(" ", "\N{NO-BREAK SPACE}"), encoding="utf-8")
    assert read_matrix(tmp_path / "file")["mine"].recipe.python == "3.10"


def test_includes_and_constraints(tmp_path):
    (tmp_path / "a.txt").write_text("-r b.txt\n-c c.txt")
    (tmp_path / "b.txt").write_text("torch")
    (tmp_path / "c.txt").write_text("torch<2\nflask==1")
    recipe = read_recipe(tmp_path / "a.txt")
    assert (recipe.pip, recipe.constraints) == (("torch", "torch<2"), ("flask==1",))


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("PyTorch==2.3.1\npyg\npytorch_sparse", "pip", ("torch==2.3.1", "torch-geometric", "torch-sparse")),
        ("dgl_cu113\npyg-nightly\npkg_resources==0.0.0", "pip", ("dgl-cu113", "pyg-nightly")),
        ("torch\n\ufeffdgl\N{NO-BREAK SPACE}==1.1.3", "pip", ("torch", "dgl==1.1.3")),
        ("```text\n\x1b[1mtorch\x1b[0m==2.3.1\n```", "pip", ("torch==2.3.1",)),
        ("Package Version\n------- -------\ntorch   2.3.1\nmine 1 /home/me", "pip", ("torch==2.3.1",)),
        ("torch\n--pre -i 'https://a.org'", "pip_options", ("--pre", "--index-url https://a.org")),
        ("torch\n--trusted-host a.org --index-url=https://a.org", "pip_options", ("--index-url https://a.org",)),
        ("# Name Version Build Channel\npytorch  2.3.1  cpu_0  pytorch", "channels", ("pytorch", "conda-forge")),
        ("dependencies: [pytorch, python=3.10]", "python", "3.10"),
        ("dependencies: [pytorch, python<3.12]", "python", ""),
        ("dependencies: [pytorch-gpu]", "cuda", "12.9"),
        ("dependencies: [pytorch, pytorch::pytorch-cuda=11.8]", "cuda", "11.8"),
        ("channels:\ndependencies: [pytorch=2.3.1=cpu*]", "cuda", ""),
        ("dependencies: [pyg=2.5.2=py310_torch_2.2.0_cu118]", "cuda", "11.9"),
        ("dependencies: [pyg=2.5.2=py310_torch_2.2.0_cpu]", "cuda", ""),
        ("dependencies: [pyg=*=*cu*]", "cuda", "12.9"),
        ("dependencies: [dgl=2.4.0.th23.cu121]", "cuda", "12.9"),
        ("dependencies: [pyg/linux-64::pyg, defaults::numpy]", "channels", ("pyg", "conda-forge")),
        ("dependencies: [pyg::pyg, defaults::numpy]", "conda", ("pyg::pyg", "numpy")),
        ("pyg::pyg==2.5.2=py310_0", "channels", ("pyg", "conda-forge")),
        (
            "pyg=2.5.2=py310_torch_2.2.0_cu118\npytorch=2.2.0=py3.10_cpu_0",
            "channels",
            ("pyg", "pytorch", "conda-forge"),
        ),
        ("dgl=2.4.0.th23.cu121=py311_0", "channels", ("dglteam/label/th23_cu121", "conda-forge")),
        ("dgl==2.3.0\ndgl>=2\nDGL==2.3", "pip", ("dgl==2.3.0", "dgl>=2", "dgl==2.3")),
        ("torch==2.3.1\ntorch==2.3.1+cpu", "flavour", "cpu"),
        ("dgl==2.3.0; python_version>='3.9'\ndgl==1.1.3; python_version<'3.9'", "python", ""),
        ("dgl==2.3.0\ndgl==1.1.3; sys_platform=='sunos5'", "python", ""),
    ],
)
def test_other_ways_to_say_it(tmp_path, text, field, value):
    (tmp_path / "a file").write_text(text, encoding="utf-8")
    assert getattr(read_recipe(tmp_path / "a file"), field) == value


@pytest.mark.parametrize("link", ["https://a.org/dgl-1.1-py3-none-any.whl", "git+https://a.org/b#egg=dgl"])
def test_a_link_that_names_its_package(tmp_path, link):
    (tmp_path / "file").write_text(link)
    assert list(map(Requirement, read_recipe(tmp_path / "file").pip)) == [Requirement(f"dgl @ {link}")]


def test_a_stack_may_start_from_another(tmp_path):
    text = MATRIX.replace("mine:", "mine: &mine") + "  other:\n    <<: *mine\n    pip: [PyTorch]\n    omit:"
    (tmp_path / "file").write_text(text)
    assert read_matrix(tmp_path / "file")["other"].recipe == Recipe("3.10", pip=("torch",))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "environment.yml",
            "channels: [conda-forge]\ndependencies:\n- python=3.10.4=h0\n- pytorch=2.3.1=cpu_0\n- pip:\n  - dgl==1.1.3",
        ),
        ("export.txt", "# conda list --export\npython=3.10.4=h0\npytorch=2.3.1=cpu_0\ndgl=1.1.3=pypi_0"),
    ],
)
def test_conda_files(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_recipe(tmp_path / name) == Recipe(
        "3.10", ("python=3.10.4=h0", "pytorch=2.3.1=cpu_0"), pip=("dgl==1.1.3",)
    )


def test_an_explicit_conda_list(tmp_path):
    channel = "https://example.org/conda-forge"
    files = ["linux-64/python-3.11.9-h0.conda#abc", "linux-64/pytorch-2.3.1-cuda120_0.tar.bz2", "noarch/a-b-1-0.conda"]
    (tmp_path / "list.txt").write_text("\n".join(["@EXPLICIT", *(f"{channel}/{file}" for file in files)]))
    pins = ("python=3.11.9=h0", "pytorch=2.3.1=cuda120_0", "a-b=1=0")
    assert read_recipe(tmp_path / "list.txt") == Recipe("3.11", pins, cuda="12.9", channels=(channel,))


def results(**test):
    return json.dumps({"format": 1, "stack": {"name": "s"}, "tests": [{"id": "a", "outcome": "passed", **test}]})


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_recipe, "numpy\ntorch @ file:///croot/torch", "line 2: torch has no version.*pip list --format=freeze"),
        (read_recipe, "torch\n\ndgl=1.1", "line 3: `dgl=1.1` is not a requirement"),
        (read_recipe, "numpy", "nothing to test"),
        (read_recipe, "dgl==2.3.0\ntorch\ndgl==1.1.3", "line 3: `dgl==1.1.3` contradicts `dgl==2.3.0` .*line 1"),
        (read_recipe, "torch<2\nPyTorch>=2.1; os_name != 'java'", "line 2.*contradicts.*line 1"),
        (read_recipe, "torch==2.3.1+cpu\ntorch==2.3.1+cu121", "line 2.*contradicts.*line 1"),
        (read_recipe, "dgl==2.3.0\nhttps://a.org/dgl-1.1-py3-none-any.whl", "line 2.*contradicts.*line 1"),
        (read_recipe, "dependencies:\n- dgl=2.3\n- dglteam::dgl=1.1.3", "line 3.*contradicts.*line 2"),
        (read_recipe, "dgl=2.3.0=0\ndgl=1.1.3=0", "line 2.*contradicts.*line 1"),
        (read_recipe, "dgl; os_name ~= 'a'", "line 1: the marker"),
        (read_matrix, MATRIX.replace("2.0.1", "2.0.1, torch==2.1"), "line 5.*contradicts"),
        pytest.param(read_recipe, "torch==" + "1" * 4500, "line 1.*100 digits", id="digits"),
        pytest.param(read_recipe, "dependencies:\n- pytorch=" + "1" * 4500, "line 2.*100 digits", id="conda digits"),
        pytest.param(read_matrix, MATRIX.replace("2.0.1", "1" * 4500), "line 5.*100 digits", id="matrix digits"),
        (read_recipe, "\n", "is empty"),
        (read_recipe, "-r file", "includes itself"),
        (read_recipe, "torch\n-r absent.txt", "line 2: `-r absent.txt` names no file"),
        (read_recipe, "dgl\n./wheels/torch-2.3.1-cp311-none-any.whl", "line 2: torch has no version"),
        (read_recipe, "dgl\nC:\\wheels\\torch-2.3.1-cp311-none-any.whl", "line 2: torch has no version"),
        (read_recipe, "torch\n-e /home/me/pytorch_geometric/", "line 2: torch-geometric has no version"),
        (read_recipe, "torch -i https://example.org", "line 1.*option a line of its own"),
        (read_recipe, "torch\nhttps://example.org/a.zip", "line 2.*NAME @ LINK"),
        (read_recipe, "torch\n--pre --frobnicate", "line 2: `--frobnicate` is not an option"),
        (read_recipe, "pytorch=2.3.1=cpu_0\ndgl==1.1.3", "line 2.*not a name, version and build"),
        (read_recipe, "dependencies:\n- pytorch\n- pip:\n  - a\n  - dgl=1", "line 5: `dgl=1` is not a requirement"),
        (read_recipe, "torch\nnumpy\n" + "\0".join("dgl\n"), "line 3.*mixes encodings"),
        pytest.param(read_recipe, "torch\n" * 200_000, "limit of 1 MB", id="large"),
        pytest.param(read_recipe, "torch\n" + "a" * 5001, "line 2: longer than the limit", id="long"),
        pytest.param(read_matrix, "[" * 5000, "not valid YAML", id="deep"),
        (read_matrix, MATRIX.replace("    pip", "\tpip"), "line 5.*a tab"),
        (read_matrix, MATRIX + "    Pip: [dgl]", "line 6.*appears twice"),
        (read_matrix, MATRIX.replace("3.10", "3,10"), "line 4: `python` must be a version"),
        (read_matrix, MATRIX + "    fallback: min", "line 6.*Did you mean `mine`"),
        (read_recipe, "\0\1\2\3\0\0\0", "not a text file|not valid"),
        (read_matrix, MATRIX.replace("pip", "pipp"), "line 5.*Did you mean `pip`"),
        (read_matrix, MATRIX + "  mine: {}", "line 6.*appears twice"),
        (read_matrix, MATRIX.replace("==", "="), "line 5.*not a pip requirement"),
        (read_matrix, MATRIX.replace("1\n", "2\n", 1), "upgrade gnn-repros"),
        (read_waivers, WAIVERS.replace("2027-01-31", "soon"), "waiver 1, line 5: `expires`"),
        (read_waivers, WAIVERS.replace("Café", ""), "waiver 1, line 3: `reason` is missing"),
        (read_run, results(outcome="fine"), "unknown outcome"),
        (read_run, results(message=[]), "`message` of test 1 has the wrong type"),
        (read_run, results(id=None), "test 1 lacks 'id'"),
        (read_run, "[]", "not a results file"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, read, text, cause):
    (tmp_path / "file").write_text(text, encoding="utf-8")
    with pytest.raises(BadInput, match=cause) as refusal:
        read(tmp_path / "file")
    assert str(tmp_path / "file") in str(refusal.value)


def test_every_stack_that_does_not_float_is_locked_by_name_and_version():
    for entry in read_matrix().values():
        if not entry.recipe.floating and entry.name != "default-cuda":
            lock = entry.lock("linux-64")
            assert lock, f"run `gnnrepro stacks --lock {entry.name}`"
            assert not any("://" in pin for pin in (*lock.conda, *lock.pip))


def test_a_new_torch_keeps_its_flavour_and_frees_its_companions(monkeypatch):
    monkeypatch.setattr(conda_changes.conda, "versions", lambda *_: {"2.3.1", "2.5.0", "2.5.1"})
    monkeypatch.setattr(conda_changes.conda, "can_solve", lambda recipe: "dgl" not in recipe.conda)
    recipe = Recipe("3.11", ("pytorch=2.3.1=cuda*", "pytorch_sparse=0.6.17", "pytorch_geometric=2.6.1"))
    changed, for_pip = conda_changes.change("s", recipe, Lock(("pytorch=2.3.1=cuda120",)), ["torch<2.6", "numpy<2"])
    assert changed.conda == ("pytorch_sparse", "pytorch_geometric=2.6.1", "pytorch==2.5.1 *cuda*")
    assert for_pip == ["numpy<2"]
    with pytest.raises(CannotTell, match="no build of dgl for pytorch"):
        conda_changes.change("s", Recipe("3.11", ("pytorch", "dgl=2.3.0")), Lock(("pytorch=2.3.1=cpu",)), ["torch"])


@pytest.mark.parametrize(
    ("pins", "line", "specs"),
    [
        ("dgl=2.2.1=cuda120py311", "dgl==2.4.0", ["dgl==2.4.0 *cuda*"]),
        ("dgl=2.3.0=cuda120py311", "torch==2.4.0", ["dgl * *cuda*", "pytorch==2.4.0 *cuda*"]),
        ("dgl=2.3.0=cuda120py311", "torch==2.4.0+cpu", ["dgl", "pytorch==2.4.0 *cpu*"]),
        ("pytorch-cuda=12.1=0", "torch==2.4.0+cu124", [r"pytorch==2.4.0 ^.*cuda12\.?4.*$"]),
        ("dgl=2.3.0.th23.cu121=py311_0", "dgl==2.4.0", ["dgl==2.4.0.th23.cu121"]),
        ("dgl=2.4.0.th23.cu121=py311_0", "torch==2.4.0", ["pytorch==2.4.0 *cuda*", "dgl==2.4.0.th24.cu121"]),
        ("pytorch-sparse=0.6.18=py311_torch_2.3.0_cu121", "torch-sparse==2.4.0", ["pytorch-sparse==2.4.0 *_cu*"]),
        (
            "pyg=2.5.2=py311_torch_2.3.0_cu121 pytorch-sparse=0.6.18=py311_torch_2.3.0_cu121",
            "torch==2.4.0",
            ["pyg=2.5.2", "pytorch-sparse * *_cu*", "pytorch==2.4.0 *cuda*"],
        ),
    ],
)
def test_conda_keeps_a_build_on_cuda_and_follows_a_new_torch(monkeypatch, pins, line, specs):
    def versions(package, recipe):
        label = recipe.channels[0].rpartition("/")[2].replace("_", ".")
        return {"2.4.0", f"2.4.0.{label}"} if package == "dgl" else {"2.4.0"}

    monkeypatch.setattr(conda_changes.conda, "versions", versions)
    monkeypatch.setattr(conda_changes.conda, "can_solve", lambda recipe: all(map(MatchSpec, recipe.conda)))
    locked = ("pytorch=2.3.1=py3.11_cuda12.1_cudnn8.9.2_0", *pins.split())
    recipe = Recipe("3.11", locked, channels=("dglteam/label/th23_cu121",))
    changed, for_pip = conda_changes.change("s", recipe, Lock(locked), [line])
    assert [spec for spec in changed.conda if spec != locked[0]] == specs and not for_pip


@pytest.mark.parametrize(
    ("lines", "cause"), [(["torch==" + "1" * 4500], "100 digits"), (["dgl==2.3.0", "dgl==1.1.3"], "contradicts")]
)
def test_a_bad_with_is_refused(lines, cause):
    with pytest.raises(BadInput, match=cause):
        check_requirements(lines)


def test_credentials_are_hidden():
    text = "https://me:p@ss@example.org/simple https://example.org/t/abcd-1234-efgh/main https://example.org/a?key=1"
    assert redact(text) == "https://****@example.org/simple https://example.org/t/****/main https://example.org/a?****"
