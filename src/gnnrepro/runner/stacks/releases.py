"""A package's real releases, as the stack's own channels and indexes list them."""

import os
import re

from packaging.version import InvalidVersion, Version
from unearth import PackageFinder

from gnnrepro.model.errors import CannotTell
from gnnrepro.model.packages import CONDA_NAMES
from gnnrepro.runner.processes import redact
from gnnrepro.runner.stacks import conda
from gnnrepro.runner.stacks.conda_changes import COMPILED
from gnnrepro.runner.stacks.recipe import Lock, Recipe, name_in


def releases_of(package: str, recipe: Recipe, lock: Lock) -> set[Version]:
    """Final releases, those that cannot be installed here included."""
    listed = _on_indexes(package, recipe)
    if package in COMPILED and any(name_in(pin) == "torch" for pin in lock.conda):
        listed |= conda.versions(CONDA_NAMES.get(package, package), recipe)
    releases = set()
    for text in listed:
        try:
            releases.add(Version(Version(text).public))
        except InvalidVersion:
            continue
    return {release for release in releases if not release.is_prerelease}


def _on_indexes(package: str, recipe: Recipe) -> set[str]:
    def options(pattern: str) -> list[str]:
        return [line.split()[-1] for line in recipe.pip_options if re.match(pattern, line)]

    configured = filter(None, map(os.environ.get, ("UV_DEFAULT_INDEX", "UV_INDEX_URL")))
    main = options("-i |--index-url ") or list(configured)[:1]
    finders = [PackageFinder(index_urls=main, ignore_compatibility=True)]
    extra, pages = options("--extra-index-url "), options("-f |--find-links ")
    if extra or pages:
        finders.append(PackageFinder(index_urls=extra, find_links=pages, ignore_compatibility=True))
    try:
        return {found.version for finder in finders for found in finder.find_all_packages(package) if found.version}
    except Exception as error:  # unearth lets through whatever its HTTP client raises.
        raise CannotTell(f"{package}: cannot list its releases: {redact(str(error))}") from None
