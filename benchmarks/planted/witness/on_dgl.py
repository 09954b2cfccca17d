"""What the calls in dgl.txt can name."""

import dgl
import networkx
import torch

from . import tensors
from .tensors import BIPARTITE_DST, DST, MULTI_DST, MULTI_SRC, SRC, feature, noise, rows

FOLLOWS, PLAYS, LIKES = ("user", "follows", "user"), ("user", "plays", "game"), ("user", "likes", "game")
PLAYED_BY = ("game", "played_by", "user")


def _featured(graph, name, make=feature):
    for kind in graph.ntypes:
        graph.nodes[kind].data["x"] = make(f"{name}.{kind}", graph.num_nodes(kind), 4)
    for kind in graph.etypes:
        graph.edges[kind].data["e"] = make(f"{name}.{kind}", graph.num_edges(kind), 4)
        graph.edges[kind].data["w"] = make(f"{name}.{kind}.w", graph.num_edges(kind)).abs() + 0.2
    return graph


def _hetero(name="hetero", make=feature):
    edges = {FOLLOWS: (SRC, DST), PLAYS: (SRC, BIPARTITE_DST), PLAYED_BY: (BIPARTITE_DST, SRC)}
    return _featured(dgl.heterograph({**edges, LIKES: ([0, 2, 2, 6], [4, 0, 1, 0])}), name, make)


def _parts():
    edges = [([0, 1, 2, 0], [1, 2, 0, 2]), (SRC, DST), ([0, 1, 2, 3, 1], [1, 0, 3, 2, 3])]
    return [_featured(dgl.graph(pair), f"part{place}") for place, pair in enumerate(edges)]


def plain(value):
    """A graph as tensors, with its edges in no order."""
    if not isinstance(value, dgl.DGLGraph):
        return value
    nodes = {kind: [value.num_nodes(kind), dict(value.nodes[kind].data)] for kind in value.ntypes}
    edges = {kind: rows(*value.edges(etype=kind), *_columns(value.edges[kind])) for kind in value.canonical_etypes}
    return [nodes, edges, [value.batch_num_nodes(kind) for kind in value.ntypes]]


def _columns(view):
    return [view.data[key] for key in sorted(view.data)]


def unordered(graph):
    """A graph or block whose nodes are in no order either: each is known by its features."""
    tables = {}
    for kind in graph.canonical_etypes:
        src, dst = graph.edges(etype=kind)
        sources, targets = _columns(graph.srcnodes[kind[0]]), _columns(graph.dstnodes[kind[2]])
        ends = [*(column[src] for column in sources), *(column[dst] for column in targets)]
        tables[kind] = [rows(*sources), rows(*targets), rows(*ends, *_columns(graph.edges[kind]))]
    return tables


def batches(loader):
    def one(part):
        if isinstance(part, list):
            return [one(block) for block in part]
        if isinstance(part, dict):
            return {kind: one(ids) for kind, ids in part.items()}
        return unordered(part) if isinstance(part, dgl.DGLGraph) else rows(part)

    return [one(list(batch)) for batch in loader]


TOOLS = {
    **tensors.TOOLS,
    **{"dgl": dgl, "fn": dgl.function, "nn": dgl.nn, "loader": dgl.dataloading, "networkx": networkx},
    **{"unordered": unordered, "batches": batches},
}
INPUTS = {
    **tensors.INPUTS,
    "g": lambda: _featured(dgl.graph((SRC, DST)), "g"),
    "multi": lambda: _featured(dgl.graph((MULTI_SRC, MULTI_DST), num_nodes=7), "multi"),
    "fixed": lambda: _featured(dgl.graph((SRC, DST)), "g", noise),  # For what takes no gradient.
    "both_ways": lambda: _featured(dgl.graph((SRC + DST, DST + SRC)), "both_ways", noise),
    "bipartite": lambda: dgl.heterograph({PLAYS: (SRC, BIPARTITE_DST)}),
    "block": lambda: dgl.create_block((SRC, BIPARTITE_DST)),
    "hetero": _hetero,
    "hetero2": lambda: _hetero("hetero2"),
    "fixed_hetero": lambda: _hetero(make=noise),
    "parts": _parts,
    "batch": lambda: dgl.batch(_parts()),
    "x_batch": lambda: feature("x_batch", 14, 4),
    "x_dict": lambda: {"user": feature("user", 7, 4), "game": feature("game", 5, 4)},
    "adj": lambda: torch.zeros(7, 7).index_put((torch.tensor(DST), torch.tensor(SRC)), torch.tensor(1.0)),
    "seeds": lambda: torch.tensor([4, 1, 6]),
}
