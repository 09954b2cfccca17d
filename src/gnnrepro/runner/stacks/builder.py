"""The one builder: a recipe in, a cached environment out."""

import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from gnnrepro.model.errors import BadInput, CannotTell
from gnnrepro.model.packages import PYG_EXTENSIONS, package_name
from gnnrepro.runner.processes import progress, redact
from gnnrepro.runner.stacks import conda, condarc, indexes, offline, pypi, wheel_sites
from gnnrepro.runner.stacks.interpreter import has_framework, inspect, python_of_built
from gnnrepro.runner.stacks.pip_files import PROJECT_FILES
from gnnrepro.runner.stacks.recipe import TEST_TOOLS, Lock, Recipe, digest_of, name_in, split_extras
from gnnrepro.runner.text_files import read_text


def build(name: str, recipe: Recipe, lock: Lock | None = None, *, users_own: bool = False) -> tuple[Path, Lock]:
    """Returns the stack's Python, and what is installed in it.

    A stack of the matrix takes only this machine's mirrors. The user's own takes its further sources too.
    """

    def key_on(day: str) -> str:
        return digest_of([conda.platform(), day, asdict(lock) if lock else recipe.digest, *_project_files(recipe)])

    configured = indexes.with_pip_config(recipe, mirror_only=not users_own)
    if users_own and recipe.conda:
        configured = condarc.with_users_channels(configured)
    sources = [*indexes.sources_beyond(recipe, configured), *condarc.sources_beyond(recipe, configured)]
    sources += wheel_sites.mirrors() if any("+" in line for line in recipe.pip) else []
    built = offline.built_from(
        sources, key_on, name, partial(_fill, name, configured, lock), daily=bool(recipe.floating)
    )
    return python_of_built(name, built.folder), Lock(tuple(built.details["conda"]), tuple(built.details["pip"]))


def _editable(project: str) -> str:
    folder, extras = split_extras(project)
    return f"-e {Path(folder).as_uri()}{extras}"


def _project_files(recipe: Recipe) -> list[str]:
    """Those that say what an editable project depends on."""
    folders = (Path(split_extras(project)[0]) for project in recipe.editable)
    paths = (folder / file for folder in folders for file in (*PROJECT_FILES, "setup.cfg", "requirements.txt"))
    return [read_text(path) for path in paths if path.is_file()]


def _fill(name: str, recipe: Recipe, lock: Lock | None, prefix: Path) -> dict[str, Any]:
    offline.need_network(f"the stack {name}")
    started = time.monotonic()
    progress(f"{name}: building it once, {'from its lock' if lock else 'solved afresh'}, in {prefix}")
    conda_pins = conda.install(name, recipe, lock.conda if lock else (), prefix)
    python = python_of_built(name, prefix)
    recipe = wheel_sites.with_pages_of_pins(recipe)
    recipe, pip_pins = (recipe, lock.pip) if lock else _choose_pip(name, recipe, python)
    pypi.install(name, recipe, pip_pins, python)
    if recipe.editable and not has_framework(inspect(python)):
        raise BadInput(f"{name}: installs none of torch, dgl and torch-geometric, so there is nothing to test")
    progress(f"{name}: built in {time.monotonic() - started:.0f} s")
    return {"conda": conda_pins, "pip": [redact(pin) for pin in pip_pins]}


def _choose_pip(name: str, recipe: Recipe, python: Path) -> tuple[Recipe, tuple[str, ...]]:
    """The pins, after the recipe whose indexes have them."""
    progress(f"{name}: choosing pip packages")
    asked_for = {name_in(requirement) for requirement in recipe.pip}
    from_conda = [found for found in inspect(python).distributions if package_name(found) not in asked_for]
    # A recipe's own pin of a test tool stands.
    tools = [tool for tool in TEST_TOOLS if name_in(tool) not in asked_for]
    own = [*recipe.pip, *(_editable(project) for project in recipe.editable)]
    try:
        return recipe, pypi.choose(name, recipe, [*own, *tools], python, from_conda)
    except CannotTell:
        if (wider := wheel_sites.widened(recipe)) == recipe:
            raise
    if indexes.with_usual_index(recipe) != recipe:
        # Only what we add may come from an index that the file does not name.
        extensions = [line for line in own if name_in(line) in PYG_EXTENSIONS]
        own = [
            *pypi.choose(name, recipe, [line for line in own if line not in extensions], python, from_conda),
            *extensions,
        ]
    return wider, pypi.choose(name, wider, [*own, *tools], python, from_conda)
