"""The libraries' names and signatures, as `benchmarks/library_index` measured them on real releases."""

import ast
import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

INDEX = Path(__file__).with_suffix(".json")
_OTHER_BACKENDS = re.compile(r"\.(mxnet|tensorflow)\.")
_TORCH_SPELLINGS = {
    "torch.half": "torch.float16",
    "torch.float": "torch.float32",
    "torch.double": "torch.float64",
    "torch.int": "torch.int32",
    "torch.long": "torch.int64",
}
# PyG makes the class of a batch at run time, from that of its graphs.
_BASES_AT_RUN_TIME = {"torch_geometric.data.Batch": ["torch_geometric.data.Data"]}


@dataclass(frozen=True, eq=False)
class Signature:
    """That of a class or a method begins with `self`."""

    parameters: ast.arguments
    releases: list[str]


@cache
def _entries() -> dict[str, dict[str, Any]]:
    return dict(json.loads(INDEX.read_text(encoding="utf-8")))


@cache
def _names_by_path() -> dict[str, str]:
    paths = {path: name for name, entry in _entries().items() for path in (name, *entry.get("also", ()))}
    return paths | _TORCH_SPELLINGS


@cache
def _paths_by_last_name() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in _names_by_path():
        found.setdefault(path.rpartition(".")[2], []).append(path)
    return found


@cache
def canonical(path: str) -> str:
    """One name for every way to import a thing. What the index lacks keeps its path."""
    if path in _names_by_path():
        return _names_by_path()[path]
    module, _, last = path.rpartition(".")
    if is_class(module):
        return member_names(canonical(module), last)[0]
    # Releases move a thing between the modules of a package, such as torch_geometric.utils.
    homes = (known.rpartition(".")[0] for known in _paths_by_last_name().get(last, ()))
    around = [home for home in homes if "." in home and module.startswith(f"{home}.") and not is_class(home)]
    is_moved = around and not _OTHER_BACKENDS.search(path) and not path.startswith("torch.")
    return _names_by_path()[f"{max(around, key=len)}.{last}"] if is_moved else path


def is_class(path: str) -> bool:
    return "." in path and path.rpartition(".")[2][:1].isupper()


def is_indexed(path: str) -> bool:
    return canonical(path) in _entries()


@cache
def lineage(path: str) -> tuple[str, ...]:
    """The thing itself, then its base classes."""
    name = canonical(path)
    return (name, *map(canonical, [*_entries().get(name, {}).get("bases", ()), *_BASES_AT_RUN_TIME.get(name, ())]))


@cache
def member_names(owner: str, member: str) -> tuple[str, ...]:
    """A method or attribute as each class of the lineage would name it."""
    paths = (f"{base}.{member}" for base in lineage(owner))
    return tuple(_names_by_path().get(path, path) for path in paths)


@cache
def modules() -> set[str]:
    parts = (path.split(".") for path in _names_by_path())
    homes = {".".join(each[:depth]) for each in parts for depth in range(1, len(each))}
    return {home for home in homes if not is_class(home) and home not in _names_by_path()}


def paths() -> list[str]:
    return list(_names_by_path())


def signatures(path: str, of_call: bool = False) -> list[Signature]:
    """Its own, then those of its bases. `of_call` asks for those with which a layer is called, once it is made."""
    owner, _, last = path.rpartition(".")
    names = member_names(owner, last) if is_class(owner) else lineage(path)
    return [signature for name in names for signature in _measured(name, "call" if of_call else "takes")]


def own_signatures(path: str, of_call: bool = False) -> list[Signature]:
    is_inherited = is_class(path.rpartition(".")[0])
    return signatures(path, of_call) if is_inherited else _measured(canonical(path), "call" if of_call else "takes")


@cache
def _measured(name: str, key: str) -> list[Signature]:
    texts = _entries().get(name, {}).get(key, {})
    functions: list[Any] = [ast.parse(f"lambda {text}: 0", mode="eval").body for text in texts]
    return [Signature(each.args, releases.split()) for each, releases in zip(functions, texts.values(), strict=True)]
