"""`coalesce`, and so `to_undirected`, loses edges of an int32 `edge_index` in a graph of more than 46,340 nodes.

It sorts by `row * num_nodes + col` in the ids' own dtype. The guard against overflow assumes int64. Given
weights, it may fail instead: the first edge is taken for a repeat, and its weight has no place to go.
"""

import torch
from torch_geometric.utils import coalesce

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg, only

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#8812"],
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.0"}),
        Raises(
            "RuntimeError",
            r"index -1 is out of bounds for dimension 0",
            through=["coalesce"],
            on={"torch-geometric": ">=2.0"},
            cells=["cpu"],
            label="weights",
        ),
        Raises(
            "RuntimeError",
            r"device-side assert triggered",
            through=["coalesce"],
            on={"torch-geometric": ">=2.0"},
            cells=["cuda"],
            label="weights",
        ),
    ],
    workaround="Coalesce in int64, and cast the result back.",
    apis=["torch_geometric.utils.coalesce"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    affects=["torch_geometric.utils.coalesce", "torch_geometric.utils.to_undirected"],
    triggers=[
        Trigger(
            ["torch_geometric.utils.coalesce", "torch_geometric.utils.to_undirected"],
            data="`edge_index` is int32 and the graph has more than 46,340 nodes",
        )
    ],
)

STEP = 40_000  # Between the ids of neighbouring nodes.
REPORTED = Graph(2, [(0, 1), (1, 0)])


def check_edges(graph, cell, dtype):
    data, graph = on_pyg.loaded(graph, cell)
    edge_index = coalesce((data.edge_index * STEP).to(dtype), num_nodes=graph.num_nodes * STEP).int()
    assert_equal([(u // STEP, v // STEP) for u, v in edge_index.t().tolist()], sorted(set(graph.edges)))


def check_weights(graph, cell, dtype):
    data, graph = on_pyg.loaded(graph, cell)
    _, weights = coalesce((data.edge_index * STEP).to(dtype), data.w, num_nodes=graph.num_nodes * STEP)
    right = [sum(w for other, w in zip(graph.edges, graph.w) if other == edge) for edge in sorted(set(graph.edges))]
    assert_equal(weights, right, "the weights")


@BUG.xfail
@only(fp32="No floats: the edges are lost in a call that takes only ids.")
def test_reported(cell):
    check_edges(REPORTED, cell, torch.int32)


@BUG.xfail("weights")
def test_with_weights(cell):
    check_weights(REPORTED, cell, torch.int32)


@BUG.xfail(when=lambda graph: any(graph.src))
@only(fp32="No floats: the edges are lost in a call that takes only ids.")
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check_edges(graph, cell, torch.int32)


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check_edges(graph, cell, torch.int64)
    check_weights(graph, cell, torch.int64)
