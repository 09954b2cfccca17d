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
from gnnrepro.runner.stacks.offline import remembered
from gnnrepro.runner.stacks.recipe import Lock, Recipe, name_in


def releases_of(package: str, recipe: Recipe, lock: Lock) -> set[Version]:
    """Final releases, those that cannot be installed here included."""
    question = ["releases", package, recipe.pip_options]
    listed = set(remembered(f"the list of {package}'s releases", question, lambda: _on_indexes(package, recipe)))
    if package in COMPILED and any(name_in(pin) == "torch" for pin in lock.conda):
        listed |= conda.versions(CONDA_NAMES.get(package, package), recipe)
    releases = set()
    for text in listed:
        try:
            releases.add(Version(Version(text).public))
        except InvalidVersion:
            continue
    return {release for release in releases if not release.is_prerelease}


def _on_indexes(package: str, recipe: Recipe) -> list[str]:
    def links(option: str, *variables: str) -> list[str]:
        """From the stack's own lines, then from uv's variables, in which a link may have a `name=` before it."""
        written = [os.path.expandvars(line.split(None, 1)[1]) for line in recipe.pip_options if line.startswith(option)]
        configured = re.findall(r"[^\s,]+", " ".join(os.environ.get(variable, "") for variable in variables))
        return [*written, *(re.sub(r"^[\w.-]+=", "", link) for link in configured)]

    main = links("--index-url ", "UV_DEFAULT_INDEX", "UV_INDEX_URL")[:1]
    extra, pages = (
        links("--extra-index-url ", "UV_INDEX", "UV_EXTRA_INDEX_URL"),
        links("--find-links ", "UV_FIND_LINKS"),
    )
    # A finder that is given nothing looks on PyPI.
    sources: list[tuple[list[str], list[str]]] = [([], pages)] if pages else []
    if "--no-index" not in recipe.pip_options:
        sources += [(main, []), *([(extra, [])] if extra else [])]
    finders = [PackageFinder(index_urls=urls, find_links=flat, ignore_compatibility=True) for urls, flat in sources]
    try:
        return sorted(
            {each.version for finder in finders for each in finder.find_all_packages(package) if each.version}
        )
    except Exception as error:  # unearth lets through whatever its HTTP client raises.
        raise CannotTell(f"{package}: cannot list its releases: {redact(str(error))}") from None
