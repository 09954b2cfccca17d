"""Backward fails through the edge weights that `ASAPooling` returns.

They come from `index_select` on a sparse matrix of attention scores, whose backward torch lacks. So the next
convolution cannot use them in training.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "NotImplementedError",
            r"aten::index_add_?' with arguments from the 'Sparse",
            on={"torch-geometric": ">=2.4"},
        ),
        Raises("RuntimeError", r"indices expected sparse coordinate tensor layout", on={"torch-geometric": ">=2.4"}),
        Raises(
            "NotImplementedError",
            r"'aten::indices' with arguments from the 'SparseCsr",
            on={"torch-geometric": ">=2.4", "torch": "<2.0"},
        ),
    ],
    workaround="Detach the weights that it returns.",
    apis=["torch_geometric.nn.ASAPooling", "torch_geometric.nn.pool.select.SelectTopK"],
    requires={"torch-geometric": ">=2.4"},  # It was built on torch-sparse before.
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.nn.ASAPooling",
            "call.edge_weight is not None",
            data="the weights that it returns go into a later layer",
        )
    ],
)

REPORTED = Graph(2, [(0, 0), (0, 1), (1, 1)], x=[[1], [2]], w=[2, 1, 1])


def check(graph, cell, prepare):
    """With all parameters zero, each node's cluster is half the mean of the node and its neighbours."""
    data, graph = on_pyg.loaded(graph, cell)
    pool = cell.place(nn.ASAPooling(1, ratio=graph.num_nodes, add_self_loops=True))
    for parameter in pool.parameters():
        torch.nn.init.zeros_(parameter)
    x = data.x[:, :1].clone().requires_grad_()
    out, _, weights, *_ = pool(x, data.edge_index, data.w)
    (out.sum() + prepare(weights).sum()).backward()
    clusters = [[v, *(u for u, end in graph.edges if end == v != u)] for v in graph.nodes]
    right = [sum(cluster.count(u) / len(cluster) / 2 for cluster in clusters) for u in graph.nodes]
    assert_close(x.grad[:, 0], right, cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, torch.clone)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, torch.clone)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: its weights are detached afterwards."""
    check(graph, cell, torch.detach)
