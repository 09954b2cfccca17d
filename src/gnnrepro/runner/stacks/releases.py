"""A package's real releases, as the stack's own channels and indexes list them."""

from packaging.version import InvalidVersion, Version

from gnnrepro.model.packages import CONDA_NAMES, base_version
from gnnrepro.runner.stacks import conda, indexes, wheel_lists, wheel_sites
from gnnrepro.runner.stacks.conda_changes import COMPILED
from gnnrepro.runner.stacks.conda_specs import release_in
from gnnrepro.runner.stacks.offline import remembered
from gnnrepro.runner.stacks.recipe import Lock, Recipe, flavour_of, name_in


def releases_of(package: str, recipe: Recipe, lock: Lock) -> set[Version]:
    """Final releases, those that cannot be installed here included."""
    question = ["releases", package, recipe.pip_options]
    listed = set(remembered(f"the list of {package}'s releases", question, lambda: _on_indexes(package, recipe, lock)))
    if package in COMPILED and any(name_in(pin) == "torch" for pin in lock.conda):
        own = [pin.partition("=")[0] for pin in lock.conda if name_in(pin) == package != "torch"]
        listed |= set(map(release_in, conda.versions(own[0] if own else CONDA_NAMES.get(package, package), recipe)))
    releases = set()
    for text in listed:
        try:
            releases.add(Version(Version(text).public))
        except InvalidVersion:
            continue
    return {release for release in releases if not release.is_prerelease}


def _on_indexes(package: str, recipe: Recipe, lock: Lock) -> list[str]:
    recipe = indexes.with_pip_config(recipe)
    builds = wheel_lists.in_sources(package, recipe) or wheel_lists.on_offer(package, indexes.with_usual_index(recipe))
    torch = next((pin.partition("==")[2] for pin in lock.pip if name_in(pin) == "torch"), "")
    if (release := base_version(torch)) and (flavour_of(torch) or package in COMPILED[1:]):
        pages = wheel_sites.pages_for(package, wheel_sites.Torch(release, flavour_of(torch) or "cpu"), recipe)
        builds += wheel_lists.on_pages(package, pages)
    return sorted({str(build.version) for build in builds})
