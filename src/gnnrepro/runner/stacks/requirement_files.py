"""Recipes from the files that users keep: requirements, freezes, environment.yml and conda lists."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import read_text
from gnnrepro.model.packages import FRAMEWORKS, LIBRARIES
from gnnrepro.runner import yaml_files
from gnnrepro.runner.processes import progress, redact
from gnnrepro.runner.stacks.recipe import Recipe, flavour_of, name_in

_OPTION = re.compile(r"(--[a-z-]+|-[a-z])[= ]*(.*)")
_KEPT_OPTIONS = ("-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--no-index")
_IGNORED_OPTIONS = ("--trusted-host", "--prefer-binary", "--require-hashes", "--pre", "--only-binary", "--no-binary")
_CONDA_FILE = re.compile(r"(?P<channel>.+)/[\w-]+/(?P<name>.+)-(?P<version>.+)-(?P<build>.+)\.(conda|tar\.bz2)")
_CONDA_PIN = re.compile(r"([\w.-]+)=([^=\s]+)=([^=\s]+)")

Line = tuple[str, str]  # Where it stands, and what it says.


def read_recipe(path: Path) -> Recipe:
    """`python` is empty where the file does not say which one it needs."""
    if path.suffix.lower() in (".yml", ".yaml"):
        recipe = _environment(path)
    else:
        lines = list(_lines(path))
        if any(text.upper() == "@EXPLICIT" for _, text in lines):
            recipe = _explicit([line for line in lines if line[1].upper() != "@EXPLICIT"])
        elif lines and all(_CONDA_PIN.fullmatch(text) for _, text in lines):
            recipe = _conda_export(text for _, text in lines)
        else:
            recipe = _conda_and_pip([], lines, path)
    if not any(name_in(requirement) in FRAMEWORKS for requirement in (*recipe.conda, *recipe.pip)):
        raise BadInput(f"{path}: names none of torch, dgl and torch-geometric, so there is nothing to test")
    return recipe


def _lines(path: Path) -> Iterator[Line]:
    pending, first = "", 0
    for number, line in enumerate([*read_text(path).split("\n"), ""], 1):
        first = first if pending else number
        pending += re.sub(r"(^|\s)#.*", "", line).rstrip()
        if pending.endswith("\\"):
            pending = pending[:-1] + " "
            continue
        if pending.strip():
            yield f"{path}, line {first}", pending.strip()
        pending = ""


def _expanded(lines: Iterable[Line], path: Path, including: tuple[Path, ...] = ()) -> Iterator[Line]:
    """With each -r file in its place. What a -c file says is marked `constraint`."""
    for where, text in lines:
        option = _OPTION.fullmatch(text)
        if option and option[1] in ("-r", "--requirement", "-c", "--constraint"):
            included = path.parent / option[2].strip("'\"")
            if included.resolve() in including:
                raise BadInput(f"{where}: {included} includes itself")
            if not included.is_file():
                raise BadInput(f"{where}: {redact(option[2])} is not a file")
            for place, line in _expanded(_lines(included), included, (*including, included.resolve())):
                constrains = "-c" in option[1] and not line.startswith(("-", "constraint "))
                yield place, f"constraint {line}" if constrains else line
        elif option and option[1] in ("-f", "--find-links") and (path.parent / option[2]).exists():
            yield where, f"--find-links {(path.parent / option[2]).resolve().as_uri()}"
        else:
            yield where, text


def _conda_and_pip(conda: list[str], lines: Iterable[Line], path: Path, channels: Iterable[str] = ()) -> Recipe:
    pip, options, constraints = [], [], []
    for where, text in _expanded(lines, path):
        option = _OPTION.fullmatch(text)
        if option and option[1] in _KEPT_OPTIONS:
            options.append(f"{option[1]} {option[2]}".strip())
        elif option and option[1] in _IGNORED_OPTIONS:
            continue
        elif option and option[1] not in ("-e", "--editable"):
            raise BadInput(f"{where}: `{option[1]}` is not an option that gnnrepro knows")
        elif text.startswith("constraint "):
            constraints.append(_requirement(where, text.removeprefix("constraint ")))
        elif option or text.startswith((".", "/")) or re.search(r"@\s*file:", text):
            _leave_out(where, text)
        elif re.match(r"(git\+)?(https?|ssh)://", text):
            raise BadInput(f"{where}: write a link as `NAME @ LINK`, so that it says which package it is")
        else:
            pip.append(_requirement(where, text))
    wanted = set(map(name_in, pip))
    pip += [constraint for constraint in constraints if name_in(constraint) in wanted]
    return _recipe(conda, pip, channels, options)


def _requirement(where: str, text: str) -> str:
    try:
        requirement = Requirement(re.sub(r"\s--hash[= ]\S+", "", text).strip())
    except InvalidRequirement:
        raise BadInput(f"{where}: `{redact(text)[:80]}` is not a requirement such as torch==2.3.1") from None
    requirement.name = re.sub(r"[-_.]+", "-", requirement.name).lower()
    return str(requirement)


def _leave_out(where: str, text: str) -> None:
    egg = re.search(r"egg=([\w.-]+)", text)
    name = name_in(egg[1] if egg else text)
    if name in LIBRARIES:
        raise BadInput(
            f"{where}: {name} has no version, only a local path. Write the file with `pip list --format=freeze` "
            "or `conda list --explicit`, or give the path of the environment itself."
        )
    progress(f"{where}: leaving out `{text}`, which is a local path")


def _environment(path: Path) -> Recipe:
    data = yaml_files.read_yaml(path)
    fields = yaml_files.mapping(data, ("name", "channels", "dependencies", "prefix", "variables"), str(path))
    dependencies = fields.get("dependencies")
    if not isinstance(dependencies, list):
        raise BadInput(f"{path}: a conda environment file needs a `dependencies` list")
    conda: list[str] = []
    pip: list[Line] = []
    for item in dependencies:
        if isinstance(item, dict):
            listed = yaml_files.mapping(item, ("pip",), f"{path}: dependencies").get("pip") or []
            pip += [(f"{path}: pip", text) for text in yaml_files.texts(listed, f"{path}: pip")]
        else:
            conda.append(yaml_files.text(item, f"{path}: dependencies"))
    return _conda_and_pip(conda, pip, path, yaml_files.texts(fields.get("channels") or [], f"{path}: channels"))


def _explicit(lines: list[Line]) -> Recipe:
    pins, channels = [], []
    for where, text in lines:
        found = _CONDA_FILE.fullmatch(text.partition("#")[0])
        if not found:
            raise BadInput(f"{where}: `{redact(text)[:80]}` is not the link of a conda package")
        pins.append("{name}={version}={build}".format(**found.groupdict()))
        channels.append(found["channel"])
    return _recipe(pins, [], channels)


def _conda_export(pins: Iterable[str]) -> Recipe:
    conda, pip = [], []
    for pin in pins:
        name, version, build = pin.split("=")
        if build.startswith("pypi"):
            pip.append(f"{name}=={version}")
        else:
            conda.append(pin)
    return _recipe(conda, pip, [])


def _recipe(conda: list[str], pip: list[str], channels: Iterable[str], options: Sequence[str] = ()) -> Recipe:
    python = re.search(r"3\.\d+", " ".join(spec for spec in conda if name_in(spec) == "python" and ">" not in spec))
    cuda = re.search(r"(?:cudatoolkit|cuda-version|pytorch-cuda)\W+(\d+\.\d+)|=\S*cuda_?(\d\d)", " ".join(conda))
    named = [channel for channel in dict.fromkeys(channels) if channel not in ("defaults", "nodefaults")]
    return Recipe(
        python[0] if python else "",
        tuple(conda),
        pip=tuple(pip),
        cuda=(cuda[1] or f"{cuda[2]}.9") if cuda else "",
        channels=tuple(named if any("conda-forge" in channel for channel in named) else [*named, "conda-forge"]),
        pip_options=tuple(options),
        any_index=bool(options),
        flavour=next((flavour_of(line) for line in pip if name_in(line) == "torch"), ""),
    )
