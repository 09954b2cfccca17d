"""`AddMetaPaths` hands torch invalid sparse matrices, unless each node's out-edges are sorted and distinct.

It sorts each relation by source alone, and multiplies them as CSR matrices, whose columns have to be sorted and
distinct within each row. torch checks that only on request. It is the product that `two_hop_invalid_csr` describes.
"""

import torch
from torch_geometric.transforms import AddMetaPaths

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_equal, given_hetero_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError", r"sorted and distinct|crow_indices\[..., :-1\] <= ncols", on={"torch-geometric": ">=2.5"}
        )
    ],
    workaround="Call `data = data.coalesce()` first, and transform on the CPU, whose sort keeps that order.",
    apis=["torch_geometric.transforms.AddMetaPaths", "torch.sparse.check_sparse_tensor_invariants"],
    requires={"torch-geometric": ">=2.5"},  # Older releases multiply with torch-sparse.
    only={"fp32": "No floats: unweighted, it takes the relations' ids and returns ids."},
    confirmed={"torch-geometric": "2.6.1 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.transforms.AddMetaPaths",
            data="a node's out-edges in one relation are unsorted or parallel",
        )
    ],
)

THERE, BACK = ("a", "s", "b"), ("b", "u", "a")
REPORTED = HeteroGraph({"a": 2, "b": 3}, {THERE: [(0, 2), (0, 0), (0, 0)], BACK: [(0, 1), (2, 0)]})


def has_both(graph):
    return graph.edges[THERE] and graph.edges.get(BACK)


def check(graph, cell, prepare=lambda data: data):
    data, graph = on_pyg.loaded(graph, cell)
    with torch.sparse.check_sparse_tensor_invariants():
        data = AddMetaPaths([[THERE, BACK]])(prepare(data))
    round_trips = {(u, w) for u, v in graph.edges[THERE] for via, w in graph.edges[BACK] if via == v}
    assert_equal(sorted(data["metapath_0"].edge_index.t().tolist()), sorted(round_trips))


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: any(len(set(graph.src[key])) < len(graph.src[key]) for key in (THERE, BACK)))
@given_hetero_graphs(REPORTED, where=has_both)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_hetero_graphs(REPORTED, where=has_both)
def test_workaround(cell, graph):
    check(graph, cell, lambda data: data.coalesce().cpu())
