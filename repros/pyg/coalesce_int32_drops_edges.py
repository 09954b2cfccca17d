"""`coalesce`, and so `to_undirected`, loses edges of an int32 `edge_index` in a graph of more than 46,340 nodes.

It sorts by `row * num_nodes + col` in the ids' own dtype. The guard against overflow assumes int64.
"""

import torch
from torch_geometric.utils import coalesce

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#8812"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Coalesce in int64, and cast the result back.",
    apis=["torch_geometric.utils.coalesce"],
    only={"fp32": "Only ids are sorted.", "full": "The overflow needs the whole graph's ids."},
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

STEP = 40_000  # Between the ids of neighbouring nodes.


def distinct_edges(graph, cell, dtype):
    edge_index = (cell.ids([graph.src, graph.dst]) * STEP).to(dtype)
    edge_index = coalesce(edge_index, num_nodes=graph.num_nodes * STEP).int()
    return [(u // STEP, v // STEP) for u, v in edge_index.t().tolist()]


@BUG.xfail
def test_reported(cell):
    assert_equal(distinct_edges(Graph(2, [(0, 1), (1, 0)]), cell, torch.int32), [(0, 1), (1, 0)])


@BUG.xfail(when=lambda graph: any(graph.src))
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_equal(distinct_edges(graph, cell, torch.int32), sorted(set(graph.edges)))


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_equal(distinct_edges(graph, cell, torch.int64), sorted(set(graph.edges)))
