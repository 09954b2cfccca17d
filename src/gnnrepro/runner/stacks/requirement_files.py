"""Recipes from the files that users keep: requirements, freezes, environment.yml and conda lists."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import read_typed
from gnnrepro.model.packages import FRAMEWORKS
from gnnrepro.runner import yaml_files
from gnnrepro.runner.stacks.pip_files import Line, PipFile, from_pip_list, lines_of, read_pip_lines
from gnnrepro.runner.stacks.recipe import Recipe, flavour_of, name_in

_CONDA_FILE = re.compile(r"(?P<channel>.+)/[\w-]+/([^/]+)-([^/-]+)-([^/-]+)\.(?:conda|tar\.bz2)")
# A line of `conda list --export`, and a row of `conda list`, which may end in its channel.
_CONDA_PIN = re.compile(r"([\w.-]+)=([^=\s]+)=([^=\s]+)()|([\w.-]+)\s+(\d\S*)\s+(\w\S*)\s*(\S*)")
_ENVIRONMENT_KEYS = ("name", "channels", "dependencies", "prefix", "variables", "platforms", "category")
_NEWEST_CUDA_12 = "12.9"


def read_recipe(path: Path) -> Recipe:
    """`python` is empty where the file does not say which one it needs."""
    text = read_typed(path)
    if not text.strip():
        raise BadInput(f"{path}: is empty")
    if path.suffix.lower() in (".yml", ".yaml") or re.search(r"^dependencies:", text, re.MULTILINE):
        recipe = _environment(yaml_files.parse_yaml(text, path), path)
    else:
        recipe = _listing(lines_of(text, path), path)
    if not any(name_in(requirement) in FRAMEWORKS for requirement in (*recipe.conda, *recipe.pip)):
        raise BadInput(f"{path}: names none of torch, dgl and torch-geometric, so there is nothing to test")
    return recipe


def _listing(lines: list[Line], path: Path) -> Recipe:
    if any(line.text.upper() == "@EXPLICIT" for line in lines):
        return _explicit([line for line in lines if line.text.upper() != "@EXPLICIT"])
    if lines and _CONDA_PIN.fullmatch(lines[0].text):
        return _conda_list(lines, path)
    if lines[1:] and lines[0].text.lower().split()[:2] == ["package", "version"]:
        lines = list(from_pip_list(lines[2:] if lines[1].text.startswith("-") else lines[1:]))
    return _recipe([], read_pip_lines(lines, path), [])


def _environment(data: object, path: Path) -> Recipe:
    fields = yaml_files.mapping(data, _ENVIRONMENT_KEYS, str(path))
    dependencies = fields.get("dependencies")
    if not isinstance(dependencies, list):
        raise BadInput(f"{path}: a conda environment file needs a `dependencies` list")
    conda: list[str] = []
    pip: list[Line] = []
    for item in dependencies:
        if isinstance(item, dict):
            listed = yaml_files.mapping(item, ("pip",), str(path)).get("pip", [])
            texts = yaml_files.texts(listed, str(path), "pip")
            pip += map(Line, (yaml_files.place(str(path), value) for value in listed), texts)
        else:
            conda.append(yaml_files.text(item, str(path), "dependencies"))
    return _recipe(
        conda, read_pip_lines(pip, path), yaml_files.texts(fields.get("channels", []), str(path), "channels")
    )


def _explicit(lines: list[Line]) -> Recipe:
    pins, channels = [], []
    for line in lines:
        found = _CONDA_FILE.fullmatch(line.text.partition("#")[0])
        if not found:
            raise line.refused("is not the link of a conda package")
        pins.append(unquote("=".join(found.groups()[1:])))
        channels.append(found["channel"])
    return _recipe(pins, PipFile(), channels)


def _conda_list(lines: list[Line], path: Path) -> Recipe:
    conda, pip, channels = [], [], []
    for line in lines:
        found = _CONDA_PIN.fullmatch(line.text)
        if not found:
            raise line.refused("is not a name, version and build, as the lines of `conda list` before it are")
        name, version, build, channel = (part for part in found.groups() if part is not None)
        if build.startswith("pypi"):
            pip.append(Line(line.where, f"{name}=={version}"))
        elif build.startswith("dev_"):
            pip.append(Line(line.where, f"--editable {name}"))
        else:
            conda.append(f"{name}={version}={build}")
            channels.append(channel or "defaults")
    return _recipe(conda, read_pip_lines(pip, path), channels)


def _recipe(conda: list[str], pip: PipFile, channels: Iterable[str]) -> Recipe:
    specs = "\n".join(spec.rpartition("::")[2] for spec in conda).lower()
    python = re.search(r"^python[ =]+(3\.\d+)[^|\n]*$", specs, re.MULTILINE)
    named = [channel for channel in dict.fromkeys(channels) if channel not in ("defaults", "nodefaults")]
    # A constraint on what is asked for by name is a requirement too, so that it counts in the choice of Python.
    wanted = set(map(name_in, pip.requirements))
    requirements = [*pip.requirements, *(line for line in pip.constraints if name_in(line) in wanted)]
    return Recipe(
        python[1] if python else "",
        tuple(conda),
        pip=tuple(requirements),
        cuda=_cuda_of(specs),
        channels=tuple(named if any("conda-forge" in channel for channel in named) else [*named, "conda-forge"]),
        pip_options=tuple(dict.fromkeys(pip.options)),
        any_index=bool(pip.options),
        flavour=flavour_of(" ".join(line for line in requirements if name_in(line) == "torch")),
        constraints=tuple(line for line in pip.constraints if name_in(line) not in wanted),
    )


def _cuda_of(specs: str) -> str:
    """The newest driver that these conda specs could need, or nothing if they are for a CPU."""
    if named := re.search(r"^(?:cudatoolkit|cuda-version|pytorch-cuda)[ =<>]+(\d+)(\.\d+)?", specs, re.MULTILINE):
        return named[1] + (named[2] or ".9")
    if built_for := re.search(r"[= ][\w.*]*cuda_?(\d\d)", specs):
        return f"{built_for[1]}.9"
    return _NEWEST_CUDA_12 if re.search(r"^pytorch-gpu\b|[= ]\*?cuda\*", specs, re.MULTILINE) else ""
