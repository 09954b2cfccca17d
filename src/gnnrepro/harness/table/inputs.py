"""The cases that an entry is tried on: pinned ones where bugs live, and generated ones."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Iterator, NamedTuple

from gnnrepro.harness.cases import FEATURES, Case
from gnnrepro.harness.cell import Cell
from gnnrepro.harness.named_graphs import named_case
from gnnrepro.harness.table import formats
from gnnrepro.harness.table.entry import CHECKS, Entry

# Each is tried with the default options. Other options get the first two that the entry takes.
GRAPHS = {
    "directed": named_case("directed"),
    "a batch with loops and parallel edges": named_case("a batch with loops and parallel edges"),
    "undirected": named_case("undirected"),
    "an undirected batch": named_case("an undirected batch"),
    "as many edges as nodes, with loops": named_case("as many edges as nodes, with loops"),
    "one edge": named_case("one edge"),
    "no edges": named_case("no edges"),
    "one node": named_case("one node"),
    "a hub": named_case("a hub"),
}
BIPARTITE = named_case("bipartite")

_EVERY = frozenset(CHECKS)
_WITHOUT_SLOW = _EVERY - {"second_derivative", "strided", *formats.OF_DGL}
_FEW = frozenset(("value", "unchanged", "batch"))


class Pinned(NamedTuple):
    name: str
    case: Case
    checks: frozenset[str]


def pinned(entry: Entry, cell: Cell) -> list[Pinned]:
    every = _in_the_main_cell(entry) if cell.is_main else _in_other_cells(entry, cell)
    return list({item.name: item for item in every}.values())


def _in_the_main_cell(entry: Entry) -> Iterator[Pinned]:
    for place, options in enumerate(entry.variants):
        graphs = _graphs(entry, options)
        for rank, item in enumerate(graphs if place == 0 else graphs[:2]):
            if place == 0:
                yield item._replace(checks=_EVERY if rank < 2 else _WITHOUT_SLOW - {"relabel"})
            else:
                yield item._replace(checks=_FEW if rank else _EVERY - set(formats.OF_DGL))
        # An operator's options choose other kernels, so each of them meets every kind of number.
        for features in FEATURES[1:] if place == 0 or not entry.make else entry.features:
            for item in _graphs(entry, options, features)[:1]:
                yield item._replace(checks=frozenset(("value", "gradient", "precision")))
        bipartite = replace(BIPARTITE, options=options)
        if entry.bipartite and entry.where(bipartite):
            yield Pinned(_name("bipartite", bipartite), bipartite, _WITHOUT_SLOW if place == 0 else _FEW)
    yield from (Pinned(f"extra case {place}", case, _EVERY) for place, case in enumerate(entry.cases, 1))


def _in_other_cells(entry: Entry, cell: Cell) -> Iterator[Pinned]:
    for place, options in enumerate(entry.variants):
        graphs = _graphs(entry, options)
        if cell.sampled and cell.precision == "fp32":
            yield from [item for item in graphs if not item.case.is_hub][: 6 if place == 0 else 1]
        elif place == 0 or not cell.sampled:
            yield from graphs[:1]
            # A layer on a hub would only show again what the operators beneath it show.
            yield from (item for item in graphs if item.case.is_hub and place == 0 and not entry.make)


def _graphs(entry: Entry, options: Any, features: str = "generic") -> list[Pinned]:
    cases = {name: replace(graph, options=options, features=features) for name, graph in GRAPHS.items()}
    return [Pinned(_name(name, case), case, _EVERY) for name, case in cases.items() if entry.where(case)]


def _name(graph: str, case: Case) -> str:
    words = [graph, *([case.features] if case.features != "generic" else [])]
    return ", ".join([*words, *(f"{name}={value!r}" for name, value in case.options.items())])


def generated(entry: Entry, variants: list[Any], sampled: bool) -> Any:
    from hypothesis import strategies as st

    ends = st.integers(0, 5)  # Wrapped, so that Hypothesis can delete a node without breaking the edges.
    graph = st.tuples(st.integers(1, 6), st.lists(st.tuples(ends, ends), max_size=10))
    shapes = ["any", "simple", "undirected", "connected", *(["bipartite"] if entry.bipartite and not sampled else [])]
    return st.builds(
        _case,
        st.lists(graph, min_size=1, max_size=3),
        st.sampled_from(shapes),
        st.sampled_from(FEATURES),
        st.sampled_from(variants),
        st.integers(0, 99),
    ).filter(entry.where)


def _case(graphs: list[Any], shape: str, features: str, options: Any, seed: int) -> Case:
    if shape == "bipartite":
        (sources, pairs), destinations = graphs[0], graphs[-1][0] + 1
        edges = [(u % sources, v % destinations) for u, v in pairs]
        return Case(sources, edges, (), features, options, destinations=destinations, seed=seed)
    edges, start = [], 0
    for size, drawn in graphs:
        pairs = [(u % size, v % size) for u, v in drawn]
        pairs += [(node - 1, node) for node in range(1, size)] if shape == "connected" else []
        pairs += [(v, u) for u, v in pairs] if shape in ("undirected", "connected") else []
        pairs = pairs if shape == "any" else [(u, v) for u, v in dict.fromkeys(pairs) if u != v]
        edges += [(u + start, v + start) for u, v in pairs]
        start += size
    return Case(start, edges, [size for size, _ in graphs] if len(graphs) > 1 else (), features, options, seed=seed)
