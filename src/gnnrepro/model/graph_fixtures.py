"""The named graphs of fixtures/graphs.json, as the literals in which every input is printed and replayed."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any

from gnnrepro.model.suite import ROOT


@lru_cache(maxsize=None)
def graph_fixtures() -> dict[str, dict[str, Any]]:
    fixtures: dict[str, dict[str, Any]] = json.loads((ROOT / "fixtures" / "graphs.json").read_text(encoding="utf-8"))
    return fixtures


def as_literal(name: str, kind: str = "Graph") -> str:
    """`kind` is Graph or Case. A graph with types is a HeteroGraph, and its relations are written as "a r b"."""
    if name not in graph_fixtures():
        raise ValueError(f"fixtures/graphs.json has no graph `{name}`")
    fields = {key: value for key, value in graph_fixtures()[name].items() if key != "for"}
    num_nodes, edges = fields.pop("num_nodes"), fields.pop("edges")
    if isinstance(num_nodes, dict):
        kind, edges = "HeteroGraph", {tuple(key.split()): list(map(tuple, pairs)) for key, pairs in edges.items()}
        if "w" in fields:
            fields["w"] = {tuple(key.split()): weights for key, weights in fields["w"].items()}
    else:
        edges = list(map(tuple, edges))
    return f"{kind}({num_nodes}, {edges}{''.join(f', {key}={value}' for key, value in fields.items())})"
