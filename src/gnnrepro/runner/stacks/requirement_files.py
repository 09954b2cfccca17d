"""Recipes from the files that users keep: requirements, freezes, environment.yml and conda lists."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from gnnrepro.model.errors import BadInput
from gnnrepro.model.packages import FRAMEWORKS
from gnnrepro.runner import yaml_files
from gnnrepro.runner.stacks.conda_specs import cuda_of, makers_channels, split_channel
from gnnrepro.runner.stacks.contradictions import check_conda, check_digits
from gnnrepro.runner.stacks.pip_files import Line, PipFile, from_pip_list, lines_of, read_pip_lines
from gnnrepro.runner.stacks.recipe import Recipe, flavour_of, name_in
from gnnrepro.runner.text_files import read_typed

_CONDA_FILE = re.compile(r"(?P<channel>.+)/[\w-]+/([^/]+)-([^/-]+)-([^/-]+)\.(?:conda|tar\.bz2)")
# A line of `conda list --export`, and a row of `conda list`, which may end in its channel.
_CONDA_PIN = re.compile(r"([\w.-]+)==?([^=\s;]+)=([^=\s]+)()|([\w.-]+)\s+(\d\S*)\s+(\w\S*)\s*(\S*)")
_ENVIRONMENT_KEYS = ("name", "channels", "dependencies", "prefix", "variables", "platforms", "category")


def read_recipe(path: Path) -> Recipe:
    """`python` is empty where the file does not say which one it needs."""
    text = read_typed(path)
    if not text.strip():
        raise BadInput(f"{path}: is empty")
    recipe = recipe_in(text, path)
    if not recipe.editable and not any(name_in(line) in FRAMEWORKS for line in (*recipe.conda, *recipe.pip)):
        raise BadInput(f"{path}: names none of torch, dgl and torch-geometric, so there is nothing to test")
    return recipe


def recipe_in(text: str, path: Path) -> Recipe:
    check_digits(str(path), f"{text}\n")
    if path.suffix.lower() in (".yml", ".yaml") or re.search(r"^dependencies:", text, re.MULTILINE):
        return _environment(yaml_files.parse_yaml(text, path), path)
    return _listing(lines_of(text, path), path)


def _listing(lines: list[Line], path: Path) -> Recipe:
    if any(line.text.upper() == "@EXPLICIT" for line in lines):
        return _explicit([line for line in lines if line.text.upper() != "@EXPLICIT"])
    if lines and _CONDA_PIN.fullmatch(split_channel(lines[0].text)[1]):
        return _conda_list(lines, path)
    if lines[1:] and lines[0].text.lower().split()[:2] == ["package", "version"]:
        lines = list(from_pip_list(lines[2:] if lines[1].text.startswith("-") else lines[1:]))
    return _recipe([], read_pip_lines(lines, path), [])


def _environment(data: object, path: Path) -> Recipe:
    fields = yaml_files.mapping(data, _ENVIRONMENT_KEYS, str(path))
    dependencies = fields.get("dependencies")
    if not isinstance(dependencies, list):
        raise BadInput(f"{path}: a conda environment file needs a `dependencies` list")
    conda: list[Line] = []
    pip: list[Line] = []
    for item in dependencies:
        if isinstance(item, dict):
            listed = yaml_files.mapping(item, ("pip",), str(path)).get("pip", [])
            texts = yaml_files.texts(listed, str(path), "pip")
            pip += map(Line, (yaml_files.place(str(path), value) for value in listed), texts)
        else:
            conda.append(Line(yaml_files.place(str(path), item), yaml_files.text(item, str(path), "dependencies")))
    channels = yaml_files.texts(fields.get("channels", []), str(path), "channels")
    return _recipe(conda, read_pip_lines(pip, path, keeps_projects=True), channels)


def _explicit(lines: list[Line]) -> Recipe:
    pins, channels = [], []
    for line in lines:
        found = _CONDA_FILE.fullmatch(line.text.partition("#")[0])
        if not found:
            raise line.refused("is not the link of a conda package")
        pins.append(Line(line.where, unquote("=".join(found.groups()[1:]))))
        channels.append(found["channel"])
    return _recipe(pins, PipFile(), channels)


def _conda_list(lines: list[Line], path: Path) -> Recipe:
    conda, pip = [], []
    channels: list[str] = []
    for line in lines:
        prefix, text = split_channel(line.text)
        found = _CONDA_PIN.fullmatch(text)
        if not found:
            raise line.refused("is not a name, version and build, as the lines of `conda list` before it are")
        name, version, build, channel = (part for part in found.groups() if part is not None)
        if build.startswith("pypi"):
            pip.append(Line(line.where, f"{name}=={version}"))
        elif build.startswith("dev_"):
            pip.append(Line(line.where, f"--editable {name}"))
        else:
            conda.append(Line(line.where, pin := f"{name}={version}={build}"))
            channels += [channel or prefix] if channel or prefix else makers_channels(pin)
    return _recipe(conda, read_pip_lines(pip, path), channels)


def _recipe(lines: list[Line], pip: PipFile, listed: Iterable[str]) -> Recipe:
    check_conda(lines)
    # `defaults` is not used, so its packages come from the other channels.
    conda = [re.sub(r"^(defaults|pkgs/\w+)(/[\w-]+)?::", "", line.text) for line in lines]
    channels = [*listed, *filter(None, (split_channel(spec)[0] for spec in conda))]
    specs = "\n".join(split_channel(spec)[1] for spec in conda).lower()
    python = re.search(r"^python[ =]+(3\.\d+)[^|\n]*$", specs, re.MULTILINE)
    named = [channel for channel in dict.fromkeys(channels) if channel not in ("defaults", "nodefaults")]
    # A constraint on what is asked for by name is a requirement too, so that it counts in the choice of Python.
    wanted = set(map(name_in, pip.requirements))
    requirements = [*pip.requirements, *(line for line in pip.constraints if name_in(line) in wanted)]
    return Recipe(
        python[1] if python else "",
        tuple(conda),
        pip=tuple(requirements),
        cuda=cuda_of(conda),
        channels=tuple(named if any("conda-forge" in channel for channel in named) else [*named, "conda-forge"]),
        pip_options=tuple(dict.fromkeys(pip.options)),
        any_index=bool(pip.options),
        flavour=flavour_of(" ".join(line for line in requirements if name_in(line) == "torch")),
        constraints=tuple(line for line in pip.constraints if name_in(line) not in wanted),
        editable=tuple(pip.editable or ()),
        skips_condarc_channels="nodefaults" in channels,
    )
