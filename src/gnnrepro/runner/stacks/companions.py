"""The builds of DGL and of PyG's extensions that go with a torch."""

import re
from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import Requirement

from gnnrepro.model.errors import CannotTell
from gnnrepro.model.packages import PYG_EXTENSIONS, base_version, package_name
from gnnrepro.runner.processes import redact
from gnnrepro.runner.stacks import offline, wheel_lists, wheel_sites
from gnnrepro.runner.stacks.interpreter import Interpreter
from gnnrepro.runner.stacks.recipe import TORCH_FAMILY, Recipe, flavour_of
from gnnrepro.runner.stacks.wheel_lists import Build
from gnnrepro.runner.stacks.wheel_sites import Torch

# A new torch brings these along.
COMPANIONS = (*PYG_EXTENSIONS, *TORCH_FAMILY[1:])


def extension_for(name: str, line: str, torch: Torch, old: Interpreter, recipe: Recipe, *, named: bool) -> str:
    """A wheel that was built for this torch, or else the line itself, to be compiled."""
    requirement = Requirement(line)
    had = old.distributions.get(requirement.name, "")
    pages = wheel_sites.pages_for(requirement.name, torch, recipe)
    builds = [each for each in wheel_lists.on_offer(requirement.name, recipe, recipe.python) if _is_for(each, torch)]
    if not (builds and _is_pinned(requirement) and _best(requirement, builds)):
        builds += wheel_lists.on_pages(requirement.name, pages, recipe.python)
    if build := _best(requirement, builds, "" if named else had):
        return f"{requirement.name} @ {build.link}"
    # Without CUDA's compiler, a build from source is silently one for the CPU.
    if re.search(r"\+pt\d+cu", had) and torch.flavour != "cpu":
        raise _no_build(name, line, torch, recipe, pages, wheel_sites.PYG)
    return line


def dgl_for(name: str, line: str, torch: Torch, old: Interpreter, recipe: Recipe, *, named: bool) -> str:
    """A wheel of the flavour that `line` names, or else of torch's if the stack's DGL is for CUDA."""
    requirement = Requirement(line)
    had, was_for_cuda = _dgl_in(old)
    flavour = flavour_of(line) or (torch.flavour if was_for_cuda and requirement.name == "dgl" else "cpu")
    torch = torch._replace(flavour=flavour)

    def in_flavour(builds: list[Build]) -> list[Build]:
        return [build for build in builds if (build.version.local or "cpu") == flavour]

    offered = wheel_lists.on_offer(requirement.name, recipe, recipe.python)
    pages = wheel_sites.pages_for(requirement.name, torch, recipe)
    builds = in_flavour(offered)
    at_hand = _best(requirement, builds) if _is_pinned(requirement) else None
    if not at_hand or _is_tied_to_torch(at_hand.version.public):
        # The page for this torch comes first: the same version elsewhere may be built for another.
        for_torch = in_flavour(wheel_lists.on_pages(requirement.name, pages[:1], recipe.python))
        if named or not for_torch or not _is_tied_to_torch(had):
            for_torch += [*builds, *in_flavour(wheel_lists.on_pages(requirement.name, pages[1:], recipe.python))]
        builds = for_torch
    build = _best(requirement, builds, "" if named else had)
    if flavour == "cpu" and named and in_flavour(offered) == offered and (not build or build in offered):
        return line  # uv knows the order of the indexes, and has their credentials.
    if build:
        return f"{requirement.name} @ {build.link}"
    raise _no_build(name, line, torch, recipe, pages, wheel_sites.DGL)


def dgl_must_change(stack: Interpreter, old: Interpreter, torch: Torch) -> bool:
    """Whether the DGL that the stack had cannot stay beside a new torch."""
    had, _ = _dgl_in(old)
    if not had:
        return False
    # Libraries of one major version of CUDA load each other.
    other_cuda = flavour_of(had) not in ("", "cpu") and flavour_of(had)[:4] != torch.flavour[:4]
    supported = _torches_of_dgl(stack)
    return not _dgl_in(stack)[0] or other_cuda or bool(supported and str(torch.version) not in supported)


def check_built_for_torch(name: str, stack: Interpreter) -> None:
    torch = base_version(stack.distributions["torch"])
    if torch and (supported := _torches_of_dgl(stack)) and str(torch) not in supported:
        raise CannotTell(
            f"{name}: no build of DGL matches torch {torch}; this one is for torch {', '.join(supported)}. "
            "Name another DGL with --with as well, or use a conda stack."
        )
    for package in PYG_EXTENSIONS:
        found = re.search(r"\+pt(\d+)", version := stack.distributions.get(package, ""))
        if torch and found and found[1] != f"{torch.major}{torch.minor}":
            raise CannotTell(f"{name}: no build of {package} matches torch {torch}; the stack's sources have {version}")


def _torches_of_dgl(stack: Interpreter) -> list[str]:
    """A wheel of DGL 2 holds one GraphBolt library for each torch that it supports, and imports with no other."""
    folder = next((path for path in (Path(entry, "dgl") for entry in stack.search_path) if path.is_dir()), None)
    if not folder or not _is_tied_to_torch(stack.distributions.get("dgl", "0")):
        return []
    return sorted(path.stem.rpartition("_")[2] for path in folder.glob("graphbolt/*_pytorch_*"))


def _is_tied_to_torch(dgl: str) -> bool:
    release = base_version(dgl)
    return bool(release and release.release >= (2, 1))


def _dgl_in(stack: Interpreter) -> tuple[str, bool]:
    """Its version, and whether it is for CUDA."""
    for name, version in stack.distributions.items():
        if package_name(name) == "dgl":
            from_conda = any(stack.prefix.glob("conda-meta/dgl-*cuda*"))
            return version, from_conda or name != "dgl" or flavour_of(version) not in ("", "cpu")
    return "", False


def _is_for(build: Build, torch: Torch) -> bool:
    return build.version.local == f"pt{torch.version.major}{torch.version.minor}{torch.flavour}"


def _is_pinned(requirement: Requirement) -> bool:
    return bool(re.fullmatch(r"==[\w.+]+", str(requirement.specifier)))


def _best(requirement: Requirement, builds: Sequence[Build], had: str = "") -> Build | None:
    """The release that the stack `had`, or else the newest; and of equals the first."""
    allowed = set(requirement.specifier.filter(build.version for build in builds))
    fitting = (build for build in builds if build.version in allowed)
    return max(fitting, key=lambda build: (build.version.public == had.partition("+")[0], build.version), default=None)


def _no_build(
    name: str, line: str, torch: Torch, recipe: Recipe, pages: Sequence[str], site: wheel_sites.Site
) -> CannotTell:
    offline.need_network(f"{line} for {torch}")
    return CannotTell(
        redact(
            f"{name}: there is no build of {line} for {torch} on Python {recipe.python}, and one of another flavour "
            f"cannot take its place. Asked: {' and '.join(pages)} (set {site.variable} to use a mirror)."
        )
    )
