"""The sites on which PyTorch, PyG and DGL publish a wheel for each flavour, and how their links are laid out."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from gnnrepro.model.packages import PYG_EXTENSIONS, base_version, package_name
from gnnrepro.runner.processes import redact
from gnnrepro.runner.stacks import indexes, wheel_lists
from gnnrepro.runner.stacks.indexes import EXTRA, MAIN, PAGE
from gnnrepro.runner.stacks.recipe import FLAVOUR, TORCH_FAMILY, Recipe, name_in


class Site(NamedTuple):
    variable: str
    default: str
    layout: str  # Of a link into it, after its root.

    def root(self, recipe: Recipe) -> str:
        """The mirror that the variable names, or else the one that the stack's own links lead into."""
        if mirror := os.environ.get(self.variable):
            return indexes.located(mirror, Path.cwd()).rstrip("/")
        if recipe.sites:
            return recipe.sites[_SITES.index(self)]
        own = indexes.links([*recipe.pip_options, *indexes.options_of_uv()], MAIN, EXTRA, PAGE)
        return next((found[1] for link in own if (found := self.match(link))), self.default)

    def match(self, link: str) -> re.Match[str] | None:
        return re.fullmatch(f"(.+?)/{self.layout}", link)


TORCH = Site(
    "GNNREPRO_TORCH_WHEELS",
    "https://download.pytorch.org/whl",
    rf"({FLAVOUR})(/|/torch\w*/?|/torch_stable\.html)?",
)
PYG = Site("GNNREPRO_PYG_WHEELS", "https://data.pyg.org/whl", r"torch-\d[\d.]*(\+|%2[Bb])\w+\.html")
DGL = Site("GNNREPRO_DGL_WHEELS", "https://data.dgl.ai/wheels", r"(torch-\d[\d.]*/(cu\d+/)?|cu\d+/)repo\.html")
_SITES = (TORCH, PYG, DGL)


class Torch(NamedTuple):
    version: Version
    flavour: str

    def __str__(self) -> str:
        return f"torch {self.version}+{self.flavour}"


def mirrors() -> list[str]:
    """For the cache's key."""
    named = (site for site in _SITES if os.environ.get(site.variable))
    return [f"{site.variable}={redact(site.root(Recipe('')))}" for site in named]


def pages_for(package: str, torch: Torch, recipe: Recipe) -> list[str]:
    """The pages that may hold the package's builds for this torch, the likeliest first."""
    major, minor, patch = (*torch.version.release, 0, 0)[:3]
    if package in TORCH_FAMILY:
        return [f"{TORCH.root(recipe)}/{torch.flavour}/{package}/"]
    if package in PYG_EXTENSIONS:
        # PyG builds for a minor release, and not every patch has a page.
        return [f"{PYG.root(recipe)}/torch-{major}.{minor}.{n}+{torch.flavour}.html" for n in dict.fromkeys([patch, 0])]
    if package_name(package) == "dgl":
        # DGL's earlier releases have one page for every torch.
        page = "repo.html" if torch.flavour == "cpu" or package != "dgl" else f"{torch.flavour}/repo.html"
        return [f"{DGL.root(recipe)}/torch-{major}.{minor}/{page}", f"{DGL.root(recipe)}/{page}"]
    return []


def _is_for_one_torch(option: str) -> bool:
    return any(site.match(link) for link in indexes.links([option], PAGE) for site in (PYG, DGL))


def in_flavour(recipe: Recipe, flavour: str) -> Recipe:
    """With its index of one flavour turned into this one's, and without its pages of another."""
    options = []
    for option in recipe.pip_options:
        found = TORCH.match(option)
        if not found or found[2] == flavour:
            options.append(option)
        elif not option.startswith(PAGE):
            options.append(f"{found[1]}/{flavour}")
    return replace(recipe, pip_options=tuple(dict.fromkeys(options)), flavour=flavour)


def with_page(recipe: Recipe, package: str, torch: Torch, version: str = "") -> Recipe:
    """With the first page that lists the package, in that version. uv would fail on a page that is not there."""
    for page in pages_for(package, torch, recipe):
        if any(version in ("", str(build.version)) for build in wheel_lists.on_pages(package, [page])):
            return with_links(recipe, page)
    return recipe


def with_links(recipe: Recipe, page: str) -> Recipe:
    return replace(recipe, pip_options=tuple(dict.fromkeys([*recipe.pip_options, f"{PAGE} {page}"])))


def without_pages_of_old_torch(recipe: Recipe) -> Recipe:
    options = (option for option in recipe.pip_options if not _is_for_one_torch(option))
    return replace(recipe, pip_options=tuple(options), sites=tuple(site.root(recipe) for site in _SITES))


def with_pages_of_pins(recipe: Recipe) -> Recipe:
    """A freeze has pins such as `dgl==2.4.0+cu121`, and does not say where they are from."""
    pins = {name_in(line): found[1] for line in recipe.pip if (found := re.match(r"[^;@]*==([\w.+]+)", line))}
    release = base_version(pins.get("torch", ""))
    if not release or indexes.NO_INDEX in recipe.pip_options:
        return recipe
    for package in map(name_in, recipe.pip):
        version = pins.get(package, "")
        flavour = re.search(rf"\+(?:pt\d+)?({FLAVOUR})", version)
        if flavour and version not in (str(build.version) for build in wheel_lists.on_offer(package, recipe)):
            recipe = with_page(recipe, package, Torch(release, flavour[1]), version)
        elif not flavour and recipe.flavour and package in TORCH_FAMILY:
            recipe = with_page(recipe, package, Torch(release, recipe.flavour))
    return recipe


def widened(recipe: Recipe) -> Recipe:
    """For a second try: with the usual index, and with PyTorch's, which alone has some of torch's dependencies."""
    wider = indexes.with_usual_index(recipe)
    if not recipe.flavour or indexes.NO_INDEX in wider.pip_options:
        return wider
    options = dict.fromkeys([*wider.pip_options, f"{EXTRA} {TORCH.root(recipe)}/{recipe.flavour}"])
    return replace(wider, pip_options=tuple(options), any_index=True)
