"""`TwoHop` hands torch an invalid sparse matrix, unless each node's out-edges are sorted and distinct.

It sorts the edges by source alone, and wraps them as a CSR matrix, whose columns have to be sorted and distinct within
each row. torch checks that only on request. Unchecked, the product can read unset memory: on some machines parallel
edges then give wrong edges, or end the process. The refusal of torch's check is the same on every machine.
"""

import torch
from torch_geometric.transforms import TwoHop

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError", r"sorted and distinct|crow_indices\[..., :-1\] <= ncols", on={"torch-geometric": ">=2.5"}
        )
    ],
    workaround="Call `data = data.coalesce()` first, and transform on the CPU, whose sort keeps that order.",
    apis=["torch_geometric.transforms.TwoHop", "torch.sparse.check_sparse_tensor_invariants"],
    requires={"torch-geometric": ">=2.4"},  # Older releases need torch-sparse for it.
    only={"fp32": "No floats: the matrix that it squares is made from ids alone."},
    confirmed={"torch-geometric": "2.6.1 2.8.1"},
    clean={"torch-geometric": "2.4.0"},
    severity="medium",
    triggers=[Trigger("torch_geometric.transforms.TwoHop", data="a node's out-edges are unsorted or parallel")],
)

REPORTED = Graph(4, [(0, 3), (0, 0), (0, 0)])


def check(graph, cell, prepare=lambda data: data):
    data, graph = on_pyg.loaded(graph, cell)
    with torch.sparse.check_sparse_tensor_invariants():
        data = TwoHop()(prepare(data))
    two_hops = {(u, w) for u, v in graph.edges for via, w in graph.edges if via == v and u != w}
    assert_equal(sorted(data.edge_index.t().tolist()), sorted({*graph.edges, *two_hops}))


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: len(set(graph.src)) < len(graph.edges))
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, lambda data: data.coalesce().cpu())
