"""`ClusterGCNConv(add_self_loops=False)` fails unless every node has a loop, and is wrong if those are not in order.

It adds a term for each node to the weights of the loops, as if there were one loop for each, in the order of the nodes.
"""

from statistics import mean

import torch
from torch_geometric.nn import ClusterGCNConv, SAGEConv

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"size of tensor a \(\d+\) must match|doesn't match the broadcast shape",
            through=["cluster_gcn_conv"],
            on={"torch-geometric": ">=2.0"},
        ),
        # A loader sorts the edges by destination, and in half precision the layer fails first.
        WrongValue(on={"torch-geometric": ">=2.0"}, cells=["fp32-full", "amp-full"], label="order"),
    ],
    workaround="Without loops the layer is a `SAGEConv`: use that.",
    apis=["torch_geometric.nn.ClusterGCNConv(add_self_loops)"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.ClusterGCNConv", "add_self_loops == False", data="a node has no self loop, or several"
        ),
        Trigger(
            "torch_geometric.nn.ClusterGCNConv",
            "add_self_loops == False and diag_lambda not in (0, 0.0)",
            data="the self loops are not in the order of their nodes",
            label="order",
        ),
    ],
)

GRAPH = Graph(3, [(1, 0), (2, 0)], x=[[1, 1], [2, 4], [6, 8]])


def check(conv, graph, cell):
    data, graph = on_pyg.loaded(graph, cell)
    out = on_pyg.with_unit_weights(conv, cell)(data.x, data.edge_index)
    assert_close(out, torch.tensor(graph.reduced(mean)) + torch.tensor(graph.x), cell, scale=4)


@BUG.xfail
def test_reported(cell):
    check(ClusterGCNConv(2, 2, add_self_loops=False), GRAPH, cell)


@BUG.xfail("order")
@meets("convolutions_assume_float32")
def test_loops_out_of_order(cell):
    """Node 0 gets its own 2 three times. Node 1 gets the mean of 2 and 4, half of its own 4, and 4 as the root."""
    conv = on_pyg.with_unit_weights(ClusterGCNConv(1, 1, diag_lambda=1, add_self_loops=False), cell)
    data, graph = on_pyg.loaded(Graph(2, [(1, 1), (0, 0), (0, 1)], x=[[2], [4]]), cell)
    assert_close(conv(data.x, data.edge_index), [[{2: 6, 4: 9}[own]] for (own,) in graph.x], cell)


@BUG.xfail(when=lambda graph: sum(u == v for u, v in graph.edges) != graph.num_nodes)
@meets("convolutions_assume_float32")
@given_graphs()
def test_any_graph(cell, graph):
    check(ClusterGCNConv(2, 2, add_self_loops=False), graph, cell)


@given_graphs(GRAPH)
def test_workaround(cell, graph):
    check(SAGEConv(2, 2), graph, cell)
