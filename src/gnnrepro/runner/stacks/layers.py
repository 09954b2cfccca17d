"""A small venv laid over another environment: it changes some packages, and leaves what lies below untouched."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from gnnrepro.model.errors import CannotTell
from gnnrepro.model.packages import LIBRARIES, PYG_EXTENSIONS, base_version
from gnnrepro.runner.stacks import companions, flavours, indexes, offline, pypi, wheel_sites
from gnnrepro.runner.stacks.companions import COMPANIONS
from gnnrepro.runner.stacks.interpreter import Interpreter, inspect, python_of_built
from gnnrepro.runner.stacks.recipe import TEST_TOOLS, TORCH_FAMILY, Lock, Recipe, digest_of, flavour_of, name_in

# torch finds these by a path relative to itself, so a new torch needs them in its own layer.
_BESIDE_TORCH = ("nvidia-", "cuda-", "triton")
_COMPILED = ("torch", "dgl", *COMPANIONS)


def missing_test_tools(base: Interpreter) -> list[str]:
    return [tool for tool in TEST_TOOLS if not _has(base, Requirement(tool))]


def lay_over(
    name: str,
    base: Interpreter,
    requirements: Sequence[str],
    recipe: Recipe,
    *,
    ours: bool,
    old: Interpreter | None = None,
) -> Path:
    """Returns the Python of a layer that adds the requirements, or the base's own if it has them all.

    `old` is the stack as it was before conda changed it into `base`.
    """
    old = old or base
    applying = [
        line for line in requirements if not (marker := Requirement(line).marker) or marker.evaluate(_python(base))
    ]
    # A range, or a bare name, asks for the newest release in it, whatever is installed.
    wanted = [line for line in applying if "==" not in line or not _has(base, Requirement(line))]
    tools = [tool for tool in missing_test_tools(base) if name_in(tool) not in map(name_in, wanted)]
    lost = _lost(base, old)
    if not wanted and not tools and not lost:
        return base.python

    def key_on(day: str) -> str:
        described = [str(base.python), base.search_path, base.distributions, *lost.items()]
        # Which build of these is taken depends on the flavour, as it did not in a layer that lacks the mark.
        mark = ["by flavour"] if any(name_in(line) in _COMPILED for line in wanted) else []
        return digest_of([*described, wanted, tools, recipe.pip_options, day, *mark])

    configured = indexes.with_pip_config(recipe)
    sources = [*indexes.sources_beyond(recipe, configured), *wheel_sites.mirrors()]
    # No bytecode is written while a user's environment runs, so a layer over one gets it now.
    flags = [] if ours else ["--compile-bytecode"]
    fill = partial(_fill, name, base, old, [*wanted, *tools], configured, flags)
    built = offline.built_from(sources, key_on, name, fill, daily=not all("==" in line for line in wanted))
    return python_of_built(name, built.folder)


def _lost(base: Interpreter, old: Interpreter) -> dict[str, str]:
    """The companions from pip that conda's new torch came without."""
    gone = set(_COMPILED) - set(map(name_in, base.distributions))
    return {package: version for package, version in old.distributions.items() if name_in(package) in gone}


def _python(base: Interpreter) -> dict[str, str]:
    return {"python_version": ".".join(base.version.split(".")[:2]), "python_full_version": base.version}


def _has(base: Interpreter, requirement: Requirement) -> bool:
    version = base.distributions.get(re.sub(r"[_.]", "-", requirement.name.lower()), "")
    return bool(base_version(version)) and requirement.specifier.contains(version, prereleases=True)


def _fill(
    name: str, base: Interpreter, old: Interpreter, wanted: list[str], recipe: Recipe, flags: list[str], prefix: Path
) -> dict[str, Any]:
    pypi.uv(["venv", "--no-project", "--python", base.python, prefix], f"{name}: cannot make a venv")
    python = python_of_built(name, prefix)
    own = inspect(python).search_path
    site = next(folder for folder in own if folder.endswith("site-packages"))  # With lib64, there are two.
    # The base's whole search path, in its order: a patched library may lie outside its site-packages.
    links = "".join(f"import site; site.addsitedir({folder!a})\n" for folder in base.search_path if folder not in own)
    Path(site, "gnnrepro-base.pth").write_text(links, encoding="ascii")

    recipe = replace(recipe, python=_python(base)["python_version"], floating="", constraints=(), flavour="")
    new_torch = "torch" in map(name_in, wanted)
    recipe, wanted = _with_builds(name, base, old, wanted, recipe)
    changing = set(map(name_in, wanted))
    kept = {name: version for name, version in base.distributions.items() if name_in(name) not in changing}
    prefer = Lock(pip=tuple(f"{name}=={version}" for name, version in kept.items() if base_version(version)))
    provided = [name for name in kept if name_in(name) in LIBRARIES]
    recipe, pins = _choose(name, replace(recipe, prefer=prefer), wanted, python, provided, kept.get("numpy"))
    fresh = [
        pin
        for pin in pins
        if name_in(pin) in changing or not _has(base, Requirement(pin)) or (new_torch and pin.startswith(_BESIDE_TORCH))
    ]
    pypi.install(name, recipe, fresh, python, *flags)
    if new_torch or _lost(base, old):
        companions.check_built_for_torch(name, inspect(python))
    return {"base": str(base.prefix)}


def _choose(
    name: str, recipe: Recipe, wanted: list[str], python: Path, provided: list[str], numpy: str | None
) -> tuple[Recipe, tuple[str, ...]]:
    """What lies below was built for its NumPy, and with several indexes uv may pass over a preferred version."""
    if numpy:
        with suppress(CannotTell):
            return pypi.choose_widely(name, replace(recipe, constraints=(f"numpy<={numpy}",)), wanted, python, provided)
    return pypi.choose_widely(name, recipe, wanted, python, provided)


def _with_builds(
    name: str, base: Interpreter, old: Interpreter, wanted: list[str], recipe: Recipe
) -> tuple[Recipe, list[str]]:
    """With what a new torch brings along, and with the build of each compiled package that suits the torch."""
    named = {name_in(line): line for line in wanted if name_in(line) in _COMPILED}
    lines, torch = dict(named), flavours.installed_torch(base)
    if "torch" in named or _lost(base, old):
        recipe = wheel_sites.without_pages_of_old_torch(recipe)
        if "torch" in named:
            recipe, lines["torch"], torch = flavours.choose_torch(name, named["torch"], base, recipe)
        # What conda has just chosen for its new torch stays.
        staying = () if "torch" in named else base.distributions
        brought = [package for package in COMPANIONS if package in old.distributions and package not in staying]
        brought += ["dgl"] if torch and companions.dgl_must_change(base, old, torch) else []
        lines = {package: package for package in brought} | lines
    if "torch" not in named and any(package in TORCH_FAMILY for package in lines):
        recipe = replace(recipe, flavour=flavour_of(base.distributions.get("torch", "")))
    for package, line in lines.items():
        if not torch or package == "torch" or Requirement(line).url:
            continue
        if package in PYG_EXTENSIONS:
            lines[package] = companions.extension_for(name, line, torch, old, recipe, named=package in named)
        elif package == "dgl":
            lines[package] = companions.dgl_for(name, line, torch, old, recipe, named=package in named)
        elif recipe.flavour:
            recipe = wheel_sites.with_page(recipe, package, torch)
    return recipe, [*lines.values(), *(line for line in wanted if line != named.get(name_in(line)))]
