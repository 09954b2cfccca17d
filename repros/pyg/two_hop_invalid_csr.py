"""`TwoHop` hands torch an invalid sparse matrix, unless each node's out-edges are sorted and distinct.

It sorts the edges by source alone, and wraps them as a CSR matrix, whose columns have to be sorted and distinct within
each row. torch checks that only on request. Unchecked, the product can read unset memory: on some machines parallel
edges then give wrong edges, or end the process. The refusal of torch's check is the same on every machine.
"""

import torch
from torch_geometric.transforms import TwoHop

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError", r"sorted and distinct|crow_indices\[..., :-1\] <= ncols", on={"torch-geometric": ">=2.5"}
        )
    ],
    workaround="Call `data = data.coalesce()` first.",
    apis=["torch_geometric.transforms.TwoHop", "torch.sparse.check_sparse_tensor_invariants"],
    requires={"torch-geometric": ">=2.4"},  # Older releases need torch-sparse for it.
    only={"fp32": "It takes no values.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.6.1 2.8.1"},
    clean={"torch-geometric": "2.4.0"},
)

REPORTED = Graph(4, [(0, 3), (0, 0), (0, 0)])


def result(graph, cell, prepare=lambda data: data):
    with torch.sparse.check_sparse_tensor_invariants():
        data = TwoHop()(prepare(on_pyg.structure(graph).to(cell.device)))
    return sorted(map(tuple, data.edge_index.t().tolist()))


def right(graph):
    two_hops = {(u, w) for u, v in graph.edges for via, w in graph.edges if via == v and u != w}
    return sorted({*graph.edges, *two_hops})


@BUG.xfail
def test_reported(cell):
    assert_equal(result(REPORTED, cell), [(0, 0), (0, 3)])


@BUG.xfail(when=lambda graph: len(set(graph.src)) < len(graph.edges))
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_equal(result(graph, cell), right(graph))


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_equal(result(graph, cell, lambda data: data.coalesce()), right(graph))
