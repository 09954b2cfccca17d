"""One input to an entry of the table, as plain data that can be printed and replayed."""

from __future__ import annotations

from dataclasses import MISSING, dataclass, field, fields
from typing import Any, Mapping, Sequence

from gnnrepro.harness.graphs import Edge, checked_edges

FEATURES = ("generic", "ties", "zeros", "negative", "large")


@dataclass(frozen=True)
class Case:
    """A graph, the kind of numbers on it, and the options to try."""

    num_nodes: int
    edges: Sequence[Edge]
    parts: Sequence[int] = ()  # For a batch, the nodes in each graph. Their edges are listed graph by graph.
    features: str = "generic"
    options: Mapping[str, Any] = field(default_factory=dict)
    copies: int = 1  # Of each edge, which lets a hub be written in a line.
    destinations: int = 0  # If given, the graph is bipartite, and has this many nodes on its other side.
    seed: int = 0
    check: str = ""  # Run this check alone.

    def __post_init__(self) -> None:
        if self.features not in FEATURES:
            raise ValueError(f"`features` is one of {', '.join(FEATURES)}")
        if sum(self.sizes) != self.num_nodes or (self.parts and self.destinations):
            raise ValueError("`parts` must add up to the nodes, and a bipartite graph has none")
        checked_edges(self.edges, self.num_nodes, self.num_dst)

    def __repr__(self) -> str:
        shown = [str(self.num_nodes), str(list(self.edges))]
        for item in fields(self)[2:]:
            value = getattr(self, item.name)
            if value and (item.default is MISSING or value != item.default):
                shown.append(f"{item.name}={value!r}")
        text = f"Case({', '.join(shown)})"
        return text if '"' in text else text.replace("'", '"')  # So that a shell needs one pair of quotes.

    @property
    def sizes(self) -> list[int]:
        return list(self.parts or [self.num_nodes])

    @property
    def num_dst(self) -> int:
        return self.destinations or self.num_nodes

    @property
    def all_edges(self) -> list[Edge]:
        return [(u, v) for u, v in self.edges for _ in range(self.copies)]

    @property
    def in_degrees(self) -> list[int]:
        return [self.copies * sum(v == node for _, v in self.edges) for node in range(self.num_dst)]

    @property
    def out_degrees(self) -> list[int]:
        return [self.copies * sum(u == node for u, _ in self.edges) for node in range(self.num_nodes)]

    @property
    def has_self_loops(self) -> bool:
        return not self.destinations and any(u == v for u, v in self.edges)

    @property
    def has_parallel_edges(self) -> bool:
        return len(set(self.edges)) < len(self.edges) * self.copies

    @property
    def is_simple(self) -> bool:
        return not self.has_self_loops and not self.has_parallel_edges

    @property
    def is_undirected(self) -> bool:
        return not self.destinations and sorted(self.edges) == sorted((v, u) for u, v in self.edges)

    @property
    def is_hub(self) -> bool:
        return self.copies > 1

    @property
    def has_edgeless_part(self) -> bool:
        starts = [sum(self.sizes[:place]) for place in range(len(self.sizes) + 1)]
        return any(not any(start <= u < end for u, _ in self.edges) for start, end in zip(starts, starts[1:]))

    def option(self, name: str, default: Any = None) -> Any:
        return self.options.get(name, default)
