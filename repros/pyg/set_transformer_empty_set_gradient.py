"""One node without neighbours makes the gradients of `SetTransformerAggregation` NaN.

Attention over an empty set is NaN before torch 2.5. The fix for the report replaced that in the output, and backward
still passes through it.
"""

from torch_geometric import nn, utils

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, meets, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7899",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3", "torch": "<2.5"})],
    workaround="Add self loops, so that no set is empty.",
    apis=["torch_geometric.nn.SetTransformerAggregation"],
    confirmed={"torch": "2.0.1 2.3.1"},
    clean={"torch": "2.7.1 2.15.0"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.SetTransformerAggregation",
            data="a set is empty, as that of a node without neighbours is",
        )
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[1, 2], [3, 4]])


def has_finite_gradients(graph, cell, loops=False):
    data, _ = on_pyg.loaded(graph, cell)
    edge_index = utils.add_self_loops(data.edge_index, num_nodes=graph.num_nodes)[0] if loops else data.edge_index
    dst, order = edge_index[1].sort()
    aggr = cell.place(nn.SetTransformerAggregation(2))
    aggr(data.x[edge_index[0][order]], dst, dim_size=graph.num_nodes)[dst.unique()].sum().backward()
    return all(weight.grad.isfinite().all() for weight in aggr.parameters())


@BUG.xfail
@meets("attention_mask_under_cpu_autocast")
def test_reported(cell):
    assert_equal(has_finite_gradients(REPORTED, cell), True)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)
@meets("attention_mask_under_cpu_autocast")
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_equal(has_finite_gradients(graph, cell), True)


@meets("attention_mask_under_cpu_autocast")
@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_equal(has_finite_gradients(graph, cell, loops=True), True)
