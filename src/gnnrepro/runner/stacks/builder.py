"""The one builder: a recipe in, a cached environment out."""

import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from gnnrepro.model.packages import package_name
from gnnrepro.runner.processes import progress, redact
from gnnrepro.runner.stacks import cache, conda, offline, pypi
from gnnrepro.runner.stacks.interpreter import inspect, python_of_built
from gnnrepro.runner.stacks.recipe import TEST_TOOLS, Lock, Recipe, digest_of, name_in


def build(name: str, recipe: Recipe, lock: Lock | None = None) -> tuple[Path, Lock]:
    """Returns the stack's Python, and what is installed in it."""

    def key_on(day: str) -> str:
        return digest_of([conda.platform(), day, asdict(lock) if lock else recipe.digest])

    fill = partial(_fill, name, recipe, lock)
    built = offline.built_daily(key_on, name, fill) if recipe.floating else cache.get_or_build(key_on(""), name, fill)
    return python_of_built(name, built.folder), Lock(tuple(built.details["conda"]), tuple(built.details["pip"]))


def _fill(name: str, recipe: Recipe, lock: Lock | None, prefix: Path) -> dict[str, Any]:
    offline.need_network(f"the stack {name}")
    started = time.monotonic()
    progress(f"{name}: building it once, {'from its lock' if lock else 'solved afresh'}, in {prefix}")
    conda_pins = conda.install(name, recipe, lock.conda if lock else (), prefix)
    python = python_of_built(name, prefix)
    pip_pins = lock.pip if lock else _choose_pip(name, recipe, python)
    pypi.install(name, recipe, pip_pins, python)
    progress(f"{name}: built in {time.monotonic() - started:.0f} s")
    return {"conda": conda_pins, "pip": [redact(pin) for pin in pip_pins]}


def _choose_pip(name: str, recipe: Recipe, python: Path) -> tuple[str, ...]:
    progress(f"{name}: choosing pip packages")
    asked_for = {name_in(requirement) for requirement in recipe.pip}
    from_conda = [found for found in inspect(python).distributions if package_name(found) not in asked_for]
    # A recipe's own pin of a test tool stands.
    tools = [tool for tool in TEST_TOOLS if name_in(tool) not in asked_for]
    return pypi.choose(name, recipe, [*recipe.pip, *tools], python, from_conda)
