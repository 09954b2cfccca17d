"""Changing torch, or what is compiled against it, where conda installed them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from gnnrepro.model.errors import CannotTell
from gnnrepro.model.files import read_json
from gnnrepro.model.packages import CONDA_NAMES, LIBRARIES, PYG_EXTENSIONS, base_version
from gnnrepro.runner.stacks import conda
from gnnrepro.runner.stacks.interpreter import Interpreter
from gnnrepro.runner.stacks.recipe import Lock, Recipe, name_in

COMPILED = ("torch", "dgl", *PYG_EXTENSIONS)


def recipe_of_prefix(interpreter: Interpreter) -> tuple[Recipe, Lock] | None:
    """A user's conda prefix as a recipe, so that a changed copy can be built beside it."""
    records = [read_json(path, 200) for path in sorted(interpreter.prefix.glob("conda-meta/*.json"))]
    if not records:
        return None
    pins = tuple(f"{record['name']}={record['version']}={record['build']}" for record in records)
    folders = {part for record in records for file in record.get("files", ()) for part in Path(file).parts[:4]}
    from_conda = {name_in(folder.partition("-")[0]) for folder in folders if folder.endswith("-info")}
    pip = [
        f"{name}=={version}" for name, version in interpreter.distributions.items() if name_in(name) not in from_conda
    ]
    channels = [re.sub(r"/(noarch|(linux|osx|win)-\w+)?/?$", "", record.get("channel") or "") for record in records]
    recipe = Recipe(
        ".".join(interpreter.version.split(".")[:2]),
        pins,
        pip=tuple(pip),
        cuda=next((record["version"] for record in records if record["name"] in ("cuda-version", "cudatoolkit")), ""),
        channels=tuple(channel for channel in dict.fromkeys(channels) if channel and channel != "pypi"),
    )
    return recipe, Lock(pins, tuple(pip))


def change(name: str, recipe: Recipe, lock: Lock, requirements: Sequence[str]) -> tuple[Recipe | None, list[str]]:
    """The recipe with those changes that conda has to make, if there are any, and the requirements left for pip."""
    torch = next((pin for pin in lock.conda if name_in(pin) == "torch"), None)
    changes, for_pip = {}, []
    for line in requirements:
        version = _newest_on_conda(line, recipe) if torch and name_in(line) in COMPILED else None
        if version:
            changes[name_in(line)] = f"{CONDA_NAMES.get(name_in(line), name_in(line))}=={version}"
        elif torch and name_in(line) == "torch":
            raise CannotTell(f"{name}: its torch comes from conda, which has no build of {line}")
        else:
            for_pip.append(line)
    if not changes or not torch:
        return None, for_pip

    if "torch" in changes:
        changes["torch"] += " *cuda*" if "cuda" in torch else " *cpu*"
    specs = []
    for spec in recipe.conda:
        package = name_in(spec)
        # An exact build pins every library beneath the old torch, so only the frameworks keep their versions.
        loosened = (package in COMPILED and "torch" in changes) or (spec in lock.conda and package not in LIBRARIES)
        if package not in changes and package != "libtorch":
            specs.append(re.split(r"[=<>! ]", spec)[0] if loosened else spec)
    if "torch" in changes:
        _check_companions(name, recipe, changes["torch"], [spec for spec in specs if name_in(spec) in COMPILED])
    return replace(recipe, conda=(*specs, *changes.values()), prefer=lock), for_pip


def _check_companions(name: str, recipe: Recipe, torch: str, companions: Sequence[str]) -> None:
    """The solver would say the same, in a page of conflicts."""
    lacking = [name_in(spec) for spec in companions if not conda.can_solve(replace(recipe, conda=(torch, spec)))]
    if lacking:
        raise CannotTell(f"{name}: conda has no build of {' or '.join(lacking)} for {torch} on Python {recipe.python}")


def _newest_on_conda(line: str, recipe: Recipe) -> str | None:
    specifier = Requirement(line).specifier
    releases = {
        base_version(text): text for text in conda.versions(CONDA_NAMES.get(name_in(line), name_in(line)), recipe)
    }
    fitting = [version for version in releases if version and version in specifier]
    return releases[max(fitting)] if fitting else None
