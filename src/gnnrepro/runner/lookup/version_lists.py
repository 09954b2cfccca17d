"""Versions from text: what `collect_env`, `pip list` and `conda list` print, lists of requirements, and locks."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from packaging.requirements import Requirement

from gnnrepro.model.packages import FRAMEWORKS, LIBRARIES, base_version, package_name
from gnnrepro.runner.lookup.versions import Versions, any_of
from gnnrepro.runner.stacks.conda_specs import release_in, versions_in
from gnnrepro.runner.stacks.contradictions import check_digits
from gnnrepro.runner.stacks.toml_files import read_lock

_VERSION = r"v?(\d+\.\d[\w.+]*)"
# `PyTorch version: 2.3.1`, as collect_env and the issue templates of DGL and PyG have it.
_STATED = re.compile(rf"([\w-]+)`? version(?: \([^)]*\))?\**\s*:\**\s*`?{_VERSION}", re.IGNORECASE)
_LISTED = re.compile(rf"^(?:.*\[(?:pip3?|conda)\]|[\s>*-]*) ?([A-Za-z][\w.-]*)(==|:? +){_VERSION}", re.MULTILINE)


def from_printout(name: str, text: str) -> Versions | None:
    """None if the text is not such a printout, as a requirements or conda file is not."""
    text = re.sub(r"(?m)(?:^|\s)#.*", "", text)
    stated = [(package_name(package), version) for package, version in _STATED.findall(text)]
    listed = [(package_name(package), gap, version) for package, gap, version in _LISTED.findall(text)]
    is_collect_env = bool(re.search(r"\[(?:pip3?|conda)\] |Is debug build:", text))
    telling = [package for package, _ in stated] + [package for package, gap, _ in listed if gap != "=="]
    if re.search(r"(?m)^dependencies:", text) or not (is_collect_env or set(telling) & set(FRAMEWORKS)):
        return None
    exact: dict[str, str] = {}
    # What was imported comes first, then pip's list, then conda's, which may be of another environment.
    for package, version in [*stated, *((package, version) for package, _, version in listed)]:
        check_digits(f"{name}: {package}", version)
        exact.setdefault(package, release_in(version))
    if not is_collect_env:
        return Versions(name, exact, may_omit=_comes_unasked)
    notes = () if "dgl" in exact else ("collect_env does not list DGL. If you have it, add a line `dgl==VERSION`.",)
    return Versions(name, exact, may_omit=lambda package: "torch" not in package, notes=notes)


def from_requirements(name: str, conda: Iterable[str], pip: Iterable[str], *, complete: bool = False) -> Versions:
    """pip installs over conda. Unless the list is `complete`, more will come as dependencies."""
    exact: dict[str, str] = {}
    ranges: dict[str, str] = {}
    for package, pin, allowed in [*map(versions_in, conda), *filter(None, map(_pip_requirement, pip))]:
        if pin:
            exact[package] = pin
        else:
            ranges[package] = ",".join(filter(None, [ranges.get(package), allowed]))
    if not complete:
        ranges.setdefault("torch", "")
    ranges = {package: allowed for package, allowed in ranges.items() if package not in exact}
    return Versions(name, exact, ranges) if complete else Versions(name, exact, ranges, _comes_unasked)


def from_lock(name: str, path: Path) -> Versions:
    """Of uv, Poetry or PDM. It may hold one version for each platform or Python."""
    locked = (each for each in read_lock(path)["package"] if base_version(each.get("version", "")))
    found = any_of(Versions("", {package_name(each["name"]): each["version"]}) for each in locked)
    return Versions(name, found.exact, found.ranges, notes=(f"All of {path.name} counts, with its extras and groups.",))


def _comes_unasked(package: str) -> bool:
    return package == "torch" or package not in LIBRARIES


def _pip_requirement(line: str) -> tuple[str, str, str] | None:
    requirement = Requirement(line)
    if requirement.marker and "python" not in str(requirement.marker) and not requirement.marker.evaluate():
        return None
    wheel = re.search(r"-(\d[^-/]*)-[^/]*\.whl", unquote(requirement.url or ""))
    pins = [
        each.version for each in requirement.specifier if each.operator in ("==", "===") and "*" not in each.version
    ]
    if requirement.marker and "python" in str(requirement.marker):  # The file does not say which Python it is for.
        return package_name(requirement.name), "", ""
    return package_name(requirement.name), wheel[1] if wheel else "".join(pins[:1]), str(requirement.specifier)
