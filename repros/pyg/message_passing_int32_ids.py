"""Layers refuse an `edge_index` of int32.

PyG used to assert int64. It now leaves the choice to torch, whose `scatter` took only int64 until 2.8.
"""

from torch_geometric.nn import SAGEConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#5087",
    symptoms=[
        Raises(
            "RuntimeError", r"Expected dtype int64 for index", on={"torch-geometric": ">=2.2", "torch": ">=1.10,<2.8"}
        ),
        Raises("IndexError", r"Expected dtype int64 for index", on={"torch-geometric": ">=2.2", "torch": "<1.10"}),
    ],
    workaround="Store the ids as int32, and call edge_index.long() on each batch.",
    apis=["torch_geometric.nn.MessagePassing"],
    requires={"torch-geometric": ">=2.2"},  # Older releases stop at an assertion with no message to match.
    fix="pyg-team/pytorch_geometric#5281, in 2.2.0, together with torch 2.8",
    confirmed={"torch-geometric": "2.2.0 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1", "torch": "1.9.0 2.7.1"},
    clean={"torch": "2.8.0 2.9.1 2.15.0"},
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.nn.MessagePassing",
            data="its `edge_index` is int32",
            beside=["torch.int32", "torch.int", "torch.IntTensor", "torch.Tensor.int"],
        )
    ],
)


def neighbour_sums(graph, cell, cast=lambda ids: ids):
    conv = on_pyg.with_unit_weights(SAGEConv(2, 2, aggr="add", root_weight=False), cell)
    return on_pyg.per_node(lambda data: conv(data.x, cast(data.edge_index.int())), graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(neighbour_sums(Graph(2, [(0, 1)], x=[[1, 2], [3, 4]]), cell), [[0, 0], [1, 2]], cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(neighbour_sums(graph, cell), graph.reduced(sum), cell)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(neighbour_sums(graph, cell, lambda ids: ids.long()), graph.reduced(sum), cell)
