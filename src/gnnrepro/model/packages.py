"""Package names and versions."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Mapping

from packaging.utils import canonicalize_name
from packaging.version import Version

from gnnrepro.model.ranges import is_within

FRAMEWORKS = ("torch", "dgl", "torch-geometric")
# Compiled against one torch, and broken by another.
PYG_EXTENSIONS = ("pyg-lib", "torch-sparse", "torch-scatter", "torch-cluster", "torch-spline-conv")
LIBRARIES = FRAMEWORKS + PYG_EXTENSIONS
# Older releases lack the graph classes and loaders that every builder uses.
TOO_OLD = {"dgl": "<0.4", "torch-geometric": "<2.0"}

CONDA_NAMES = {
    "torch": "pytorch",
    "torch-geometric": "pytorch_geometric",
    "torch-sparse": "pytorch_sparse",
    "torch-scatter": "pytorch_scatter",
    "torch-cluster": "pytorch_cluster",
    "torch-spline-conv": "pytorch_spline_conv",
}
_ALIASES = {
    **{str(canonicalize_name(conda)): name for name, conda in CONDA_NAMES.items()},
    "pyg": "torch-geometric",
    "pytorch-cpu": "torch",
    "pytorch-gpu": "torch",
}


@lru_cache(maxsize=None)
def package_name(spelling: str) -> str:
    """One name for every spelling: `pytorch_geometric`, `PyG` and `dgl-cu113` included."""
    name = str(canonicalize_name(pip_name(spelling)))
    if name == "pyg-nightly":
        return "torch-geometric"
    return "dgl" if re.fullmatch(r"dgl-cu(da)?[\d-]+", name) else name


def pip_name(spelling: str) -> str:
    """What to ask an index for. On PyPI, `pytorch` and `pyg` are not these libraries."""
    return _ALIASES.get(canonicalize_name(spelling), spelling)


def framework_of(api: str) -> str:
    """Of a dotted name, or nothing. PyG's extensions count as PyG."""
    package = package_name(api.partition(".")[0])
    return "torch-geometric" if package in PYG_EXTENSIONS else package if package in FRAMEWORKS else ""


def module_name(package: str) -> str:
    return package.replace("-", "_")


@lru_cache(maxsize=None)
def base_version(version: str) -> Version | None:
    """`2.6.0a0+git1` as 2.6.0: releases of `packaging` disagree on how such a version compares."""
    try:
        return Version(Version(version).base_version)
    except ValueError:  # Not a version, or a number too long for Python to read.
        return None


def satisfies(packages: Mapping[str, str], ranges: Mapping[str, str]) -> bool:
    """Whether every package is installed and within its range."""
    return all(is_within(packages.get(name, ""), alternatives) for name, alternatives in ranges.items())


def describe_ranges(ranges: Mapping[str, str]) -> str:
    return " with ".join(f"{name}{' ' * bool(text)}{text.replace('||', 'or')}" for name, text in ranges.items())


def describe_libraries(packages: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {packages[name]}" for name in LIBRARIES if name in packages) or "no torch, DGL or PyG"


def version_differences(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """`torch 2.2.1 -> 2.7.1` for each package that differs, by name, with the libraries first."""
    names = sorted({*before, *after}, key=lambda name: (package_name(name) not in LIBRARIES, name))
    changed = (name for name in names if before.get(name) != after.get(name))
    return {name: f"{name} {before.get(name, 'absent')} -> {after.get(name, 'absent')}" for name in changed}
