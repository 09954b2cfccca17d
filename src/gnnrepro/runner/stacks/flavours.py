"""Which build of torch a stack has or gets: one for the CPU, or for a version of CUDA."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from gnnrepro.model.errors import CannotTell
from gnnrepro.model.packages import base_version
from gnnrepro.runner.processes import redact
from gnnrepro.runner.stacks import offline, pypi, wheel_lists, wheel_sites
from gnnrepro.runner.stacks.interpreter import Interpreter
from gnnrepro.runner.stacks.recipe import FLAVOUR, Recipe, flavour_of, name_in
from gnnrepro.runner.stacks.wheel_sites import TORCH, Torch


def installed_torch(stack: Interpreter) -> Torch | None:
    release = base_version(stack.distributions.get("torch", ""))
    if not release:
        return None
    # The builds from conda and PyPI have no flavour in their version.
    files = (Path(folder, "torch", "version.py") for folder in stack.search_path)
    source = next((path.read_text(encoding="utf-8") for path in files if path.is_file()), "")
    cuda = re.search(r"""^cuda\b.*= ['"](\d+)\.(\d+)""", source, re.MULTILINE)
    return Torch(release, f"cu{cuda[1]}{cuda[2]}" if cuda else "cpu" if source else _flavour_among(stack.distributions))


def choose_torch(name: str, line: str, base: Interpreter, recipe: Recipe) -> tuple[Recipe, str, Torch]:
    """The requirement for a new torch, in the flavour that `line` names or else the base's, and where it is."""
    requirement = Requirement(line)
    flavour = "" if requirement.url else flavour_of(line) or flavour_of(base.distributions.get("torch", ""))
    if flavour:
        recipe, line = _in_flavour(name, requirement, wheel_sites.in_flavour(recipe, flavour), base)
    if found := re.fullmatch(rf"torch(?:\[.*\])?==([\w.]+)\+({FLAVOUR})", line):
        return recipe, line, Torch(Version(Version(found[1]).base_version), found[2])
    _, pins = pypi.choose_widely(name, recipe, [line], base.python)
    versions = {name_in(pin): re.split(r"==|@ .*/[^/-]*-", pin.replace("%2B", "+"))[-1] for pin in pins}
    release = base_version(versions.get("torch", "").partition("-")[0])
    return recipe, line, Torch(release or Version("0"), _flavour_among(versions))


def _flavour_among(versions: Mapping[str, str]) -> str:
    """From torch's version, or else from the CUDA runtime that came with it."""
    if flavour := flavour_of(versions.get("torch", "")):
        return flavour
    for name, version in versions.items():
        if name.startswith("nvidia-cuda-runtime"):
            return "cu" + "".join(version.split(".")[:2])
    has_runtime_inside = sys.platform == "linux" and re.match(r"1\.([5-9]|1[0-2])\.", versions.get("torch", ""))
    return "cu102" if has_runtime_inside else "cpu"


def _in_flavour(name: str, requirement: Requirement, recipe: Recipe, base: Interpreter) -> tuple[Recipe, str]:
    def newest(builds: list[wheel_lists.Build]) -> Version | None:
        versions = (build.version for build in builds if build.version.local == recipe.flavour)
        return max(requirement.specifier.filter(versions), default=None)

    pinned = re.fullmatch(r"==([\w.]+)(\+.*)?", str(requirement.specifier))
    version = newest(wheel_lists.on_offer("torch", recipe, recipe.python))
    if not (version and pinned):
        page = f"{TORCH.root(recipe)}/{recipe.flavour}/torch/"
        listed = newest(wheel_lists.on_pages("torch", [page], recipe.python))
        if listed and (not version or listed > version):
            recipe, version = wheel_sites.with_links(recipe, page), listed
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    if version:
        return recipe, f"torch{extras}=={version}"
    if pinned:  # uv may have it cached, or have credentials for an index that we cannot list.
        line = f"torch{extras}=={pinned[1]}{pinned[2] or '+' + recipe.flavour}"
        try:
            pypi.choose(name, recipe, [line], base.python)
        except CannotTell:
            offline.need_network(line)
        else:
            return recipe, line
    offline.need_network(str(requirement))
    raise CannotTell(redact(f"{name}: {_no_such_flavour(requirement, recipe)}"))


def _no_such_flavour(requirement: Requirement, recipe: Recipe) -> str:
    root, asked = TORCH.root(recipe), Requirement(re.sub(r"\+[\w.]+", "", str(requirement)))
    builds = wheel_lists.on_pages("torch", [f"{root}/torch/"], recipe.python)
    if not builds:  # A mirror may lack the page of all flavours.
        folders = (name for name in wheel_lists.names_on(f"{root}/") if re.fullmatch(FLAVOUR, name))
        builds = wheel_lists.on_pages("torch", [f"{root}/{folder}/torch/" for folder in folders], recipe.python)
    builds += wheel_lists.on_offer("torch", recipe, recipe.python)
    flavoured = (build.version for build in builds if re.fullmatch(FLAVOUR, build.version.local or ""))
    fitting = sorted(set(asked.specifier.filter(flavoured)))
    lack = f"{asked} has no +{recipe.flavour} build for Python {recipe.python}"
    if not fitting:
        return f"{lack}, and {root} lists no other. To use a mirror of that site, set {TORCH.variable}."
    newest = [version for version in fitting if version.public == fitting[-1].public]
    nearest = min(newest, key=lambda version: (version.local or "")[:4] != recipe.flavour[:4])
    flavours = ", ".join(f"+{version.local}" for version in newest)
    return f"{lack}. torch {nearest.public} comes as {flavours}. Name one, as in --with torch=={nearest}"
