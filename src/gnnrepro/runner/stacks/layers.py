"""A small venv laid over another environment: it changes some packages, and leaves what lies below untouched."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from gnnrepro.model.errors import CannotTell
from gnnrepro.model.packages import LIBRARIES, PYG_EXTENSIONS, base_version
from gnnrepro.runner.stacks import cache, offline, pypi
from gnnrepro.runner.stacks.interpreter import Interpreter, inspect, python_of_built
from gnnrepro.runner.stacks.recipe import TEST_TOOLS, Lock, Recipe, digest_of, flavour_of, name_in

_COMPANIONS = (*PYG_EXTENSIONS, "torchvision", "torchaudio")
# torch finds these by a path relative to itself, so a new torch needs them in its own layer.
_BESIDE_TORCH = ("nvidia-", "cuda-", "triton")


def missing_test_tools(base: Interpreter) -> list[str]:
    return [tool for tool in TEST_TOOLS if not _has(base, Requirement(tool))]


def lay_over(name: str, base: Interpreter, requirements: Sequence[str], recipe: Recipe, *, ours: bool) -> Path:
    """Returns the Python of a layer that adds the requirements, or the base's own if it has them all."""
    # A range, or a bare name, asks for the newest release in it, whatever is installed.
    wanted = [line for line in requirements if "==" not in line or not _has(base, Requirement(line))]
    tools = [tool for tool in missing_test_tools(base) if name_in(tool) not in map(name_in, wanted)]
    if not wanted and not tools:
        return base.python

    def key_on(day: str) -> str:
        described = [str(base.python), base.search_path, base.distributions]
        return digest_of([*described, wanted, tools, recipe.pip_options, day])

    # No bytecode is written while a user's environment runs, so a layer over one gets it now.
    flags = [] if ours else ["--compile-bytecode"]
    fill = partial(_fill, name, base, [*wanted, *tools], recipe, flags)
    pinned = all("==" in line for line in wanted)
    built = cache.get_or_build(key_on(""), name, fill) if pinned else offline.built_daily(key_on, name, fill)
    return python_of_built(name, built.folder)


def _has(base: Interpreter, requirement: Requirement) -> bool:
    version = base.distributions.get(re.sub(r"[_.]", "-", requirement.name.lower()), "")
    return bool(base_version(version)) and requirement.specifier.contains(version, prereleases=True)


def _fill(
    name: str, base: Interpreter, wanted: list[str], recipe: Recipe, flags: list[str], prefix: Path
) -> dict[str, Any]:
    pypi.uv(["venv", "--no-project", "--python", base.python, prefix], f"{name}: cannot make a venv")
    python = python_of_built(name, prefix)
    own = inspect(python).search_path
    site = next(folder for folder in own if folder.endswith("site-packages"))  # With lib64, there are two.
    # The base's whole search path, in its order: a patched library may lie outside its site-packages.
    links = "".join(f"import site; site.addsitedir({folder!a})\n" for folder in base.search_path if folder not in own)
    Path(site, "gnnrepro-base.pth").write_text(links, encoding="ascii")

    changing = set(map(name_in, wanted))
    new_torch = "torch" in changing
    if new_torch:
        wanted += [name for name in _COMPANIONS if name in base.distributions and name not in changing]
        changing = set(map(name_in, wanted))
        recipe = _wheel_pages_for(recipe, wanted)
    kept = {name: version for name, version in base.distributions.items() if name_in(name) not in changing}
    recipe = replace(
        recipe,
        python=".".join(base.version.split(".")[:2]),
        floating="",
        constraints=(),
        flavour=flavour_of(base.distributions.get("torch", "")) if new_torch else "",
        prefer=Lock(pip=tuple(f"{name}=={version}" for name, version in kept.items() if base_version(version))),
    )
    pins = pypi.choose(name, recipe, wanted, python, [name for name in kept if name_in(name) in LIBRARIES])
    fresh = [
        pin
        for pin in pins
        if name_in(pin) in changing or not _has(base, Requirement(pin)) or (new_torch and pin.startswith(_BESIDE_TORCH))
    ]
    pypi.install(name, recipe, fresh, python, *flags)
    if new_torch:
        _check_dgl_matches(name, inspect(python))
    return {"base": str(base.prefix)}


def _wheel_pages_for(recipe: Recipe, wanted: Sequence[str]) -> Recipe:
    """PyG and DGL publish one page of wheels for each torch, with its version in the link."""
    pinned = re.search(r"^torch==(\d+\.\d+)", "\n".join(wanted), re.MULTILINE)
    if not pinned:
        return recipe
    options = (re.sub(r"torch-\d+\.\d+\.\d+", f"torch-{pinned[1]}.0", option) for option in recipe.pip_options)
    return replace(recipe, pip_options=tuple(re.sub(r"torch-\d+\.\d+/", f"torch-{pinned[1]}/", o) for o in options))


def _check_dgl_matches(name: str, stack: Interpreter) -> None:
    """A wheel of DGL 2 holds one GraphBolt library for each torch that it supports, and imports with no other."""
    torch = str(base_version(stack.distributions["torch"]))
    folder = next((path for path in (Path(entry, "dgl") for entry in stack.search_path) if path.is_dir()), None)
    supported = sorted(path.stem.rpartition("_")[2] for path in folder.glob("graphbolt/*_pytorch_*")) if folder else []
    if supported and torch not in supported and stack.distributions.get("dgl", "2") >= "2.1":
        raise CannotTell(
            f"{name}: no build of DGL matches torch {torch}; this one is for torch {', '.join(supported)}. "
            "Name another DGL with --with as well, or use a conda stack."
        )
