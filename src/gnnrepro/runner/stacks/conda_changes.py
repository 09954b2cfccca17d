"""Changing torch, or what is compiled against it, where conda installed them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import Requirement

from gnnrepro.model.errors import CannotTell
from gnnrepro.model.packages import CONDA_NAMES, LIBRARIES, PYG_EXTENSIONS, base_version
from gnnrepro.runner.stacks import conda, wheel_sites
from gnnrepro.runner.stacks.companions import COMPANIONS
from gnnrepro.runner.stacks.conda_specs import is_for_cuda, release_in, without_subdir
from gnnrepro.runner.stacks.interpreter import Interpreter
from gnnrepro.runner.stacks.recipe import Lock, Recipe, flavour_of, name_in
from gnnrepro.runner.text_files import read_json

COMPILED = ("torch", "dgl", *PYG_EXTENSIONS)
# They pin the old torch, or its flavour.
_PARTS_OF_TORCH = ("libtorch", "pytorch-mutex")
_CUDA = ("pytorch-cuda", "cuda-version", "cudatoolkit", "cpuonly")


def recipe_of_prefix(interpreter: Interpreter) -> tuple[Recipe, Lock] | None:
    """A user's conda prefix as a recipe, so that a changed copy can be built beside it."""
    records = [read_json(path, 200) for path in sorted(interpreter.prefix.glob("conda-meta/*.json"))]
    if not records:
        return None
    pins = tuple(f"{record['name']}={record['version']}={record['build']}" for record in records)
    folders = {part for record in records for file in record.get("files", ()) for part in Path(file).parts[:4]}
    from_conda = {name_in(folder.partition("-")[0]) for folder in folders if folder.endswith("-info")}
    editable = dict(_editable_projects(interpreter))
    pip = [
        f"{name}=={version}"
        for name, version in interpreter.distributions.items()
        if name_in(name) not in from_conda and name_in(name) not in editable
    ]
    channels = [without_subdir(record.get("channel") or "") for record in records]
    recipe = Recipe(
        ".".join(interpreter.version.split(".")[:2]),
        pins,
        pip=tuple(pip),
        cuda=next((record["version"] for record in records if record["name"] in ("cuda-version", "cudatoolkit")), ""),
        channels=tuple(channel for channel in dict.fromkeys(channels) if channel and channel != "pypi"),
        editable=tuple(editable.values()),
    )
    return recipe, Lock(pins, tuple(pip))


def _editable_projects(interpreter: Interpreter) -> Iterator[tuple[str, str]]:
    """The name and folder of each. No index has them."""
    for path in (path for folder in interpreter.search_path for path in Path(folder).glob("*-info/direct_url.json")):
        origin = read_json(path)
        if origin.get("dir_info", {}).get("editable"):
            yield name_in(path.parent.name.partition("-")[0]), url2pathname(urlsplit(origin["url"]).path)


def change(name: str, recipe: Recipe, lock: Lock, requirements: Sequence[str]) -> tuple[Recipe | None, list[str]]:
    """The recipe with those changes that conda has to make, if there are any, and the requirements left for pip."""
    pins = {name_in(pin): pin for pin in sorted(lock.conda, key=lambda pin: pin.startswith("pytorch="))}
    if "torch" not in pins:
        return None, list(requirements)
    lines = {name_in(line): line for line in requirements}
    changes: dict[str, str] = {}
    flavour = flavour_of(lines.get("torch", ""))
    if "torch" in lines:
        release = _newest_on_conda(re.sub(r"\+[\w.]+", "", lines["torch"]), "pytorch", recipe)
        if not release or not re.fullmatch(r"|cpu|cu\d+", flavour):
            raise CannotTell(f"{name}: its torch comes from conda, which has no build of {lines['torch']}")
        changes["torch"] = f"pytorch=={release}{_build_of_torch(pins['torch'], flavour)}"
        recipe = _for_new_torch(recipe, release, flavour)
    # What is compiled for CUDA stays so, unless torch does not.
    on_cuda = {package for package, pin in pins.items() if is_for_cuda(pin) and flavour != "cpu"}
    for package in COMPILED[1:]:
        # The versions of DGL's own channel name the torch that they are for, and the solver cannot know it.
        is_labelled = package == "dgl" and ".th" in pins.get(package, "") and "torch" in changes
        if line := lines.get(package, package if is_labelled else ""):
            if spec := _spec_of(line, pins.get(package, ""), package in on_cuda, recipe):
                changes[package] = spec
            elif package not in lines:
                raise CannotTell(f"{name}: conda has no build of {package} for {changes['torch']}")
    for_pip = [line for line in requirements if name_in(line) not in changes]
    if not changes:
        return None, for_pip

    specs = []
    for spec in recipe.conda:
        package, bare = name_in(spec), re.split(r"[=<>! \[]", spec)[0]
        if package in changes or package in _PARTS_OF_TORCH or (flavour and package in _CUDA):
            continue
        if package in COMPILED and "torch" in changes:
            specs.append(bare + _cuda_build(pins.get(package, ""), package in on_cuda, " *"))
        elif package in LIBRARIES:  # On PyG's channel, even PyG's build is for one torch.
            specs.append(re.sub(r"=[^=]*_torch_[^=]*$", "", spec) if "torch" in changes else spec)
        else:  # An exact build pins every library beneath the old torch, so only the frameworks keep their versions.
            is_loose = spec in lock.conda or (package in COMPANIONS and "torch" in changes)
            specs.append(bare if is_loose and package not in _CUDA[:1] else spec)
    if "torch" in changes:
        _check_companions(name, recipe, changes["torch"], [spec for spec in specs if name_in(spec) in COMPILED])
    # The layer above installs the companions that pip had, from the pages for the new torch.
    gone = {*changes, *((*COMPANIONS, "dgl") if "torch" in changes else ())}
    pip = tuple(line for line in recipe.pip if name_in(line) not in gone)
    return replace(recipe, conda=(*specs, *changes.values()), pip=pip, prefer=lock), for_pip


def _build_of_torch(pin: str, flavour: str) -> str:
    if flavour.startswith("cu"):  # conda-forge writes `cuda126`, and PyTorch's channel `cuda12.6`.
        return rf" ^.*cuda{flavour[2:-1]}\.?{flavour[-1]}.*$"
    return " *cpu*" if flavour or "cpu" in pin else " *cuda*" if "cuda" in pin else ""


def _for_new_torch(recipe: Recipe, release: str, flavour: str) -> Recipe:
    def relabelled(text: str) -> str:
        """DGL has a label for each torch, such as `th23_cu121`."""
        minor = "".join(release.split(".")[:2])
        return re.sub(r"(?<=/label/)th\d+_(\w+)", lambda found: f"th{minor}_{flavour or found[1]}", text)

    cuda = recipe.cuda if not flavour else "" if flavour == "cpu" else f"{flavour[2:-1]}.9"
    recipe = replace(recipe, channels=tuple(map(relabelled, recipe.channels)), cuda=cuda)
    return wheel_sites.without_pages_of_old_torch(recipe)


def _spec_of(line: str, pin: str, on_cuda: bool, recipe: Recipe) -> str:
    """Under the name that the stack has it by: `pytorch_sparse` on conda-forge, `pytorch-sparse` on PyG's channel."""
    package = pin.partition("=")[0] or CONDA_NAMES.get(name_in(line), name_in(line))
    in_version = bool(re.match(r"[^=]*=[^=]*cu\d", pin))
    release = _newest_on_conda(line, package, recipe, cuda=on_cuda and in_version, labelled=".th" in pin)
    return f"{package}=={release}{'' if in_version else _cuda_build(pin, on_cuda)}" if release else ""


def _cuda_build(pin: str, on_cuda: bool, version: str = "") -> str:
    """What follows a name, or a name and version, to keep a package on CUDA."""
    if not on_cuda:
        return ""
    if re.match(r"[^=]*=[^=]*cu\d", pin):
        return " *cu*"
    return f"{version} *cuda*" if "cuda" in pin else f"{version} *_cu*"


def _check_companions(name: str, recipe: Recipe, torch: str, companions: Sequence[str]) -> None:
    """The solver would say the same, in a page of conflicts."""
    lacking = [name_in(spec) for spec in companions if not conda.can_solve(replace(recipe, conda=(torch, spec)))]
    if lacking:
        raise CannotTell(f"{name}: conda has no build of {' or '.join(lacking)} for {torch} on Python {recipe.python}")


def _newest_on_conda(line: str, package: str, recipe: Recipe, *, cuda: bool = False, labelled: bool = False) -> str:
    """`cuda` and `labelled` say what the version itself must name, as `2.4.0.th23.cu121` does both."""
    listed = (text for text in conda.versions(package, recipe) if ("cu" in text) == cuda)
    releases = {base_version(release_in(text)): text for text in sorted(listed) if ".th" in text or not labelled}
    fitting = [version for version in releases if version and version in Requirement(line).specifier]
    return releases[max(fitting)] if fitting else ""
