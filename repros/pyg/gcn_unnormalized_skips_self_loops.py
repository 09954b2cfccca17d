"""`GCNConv(add_self_loops=True, normalize=False)` adds no self loops, and says nothing.

The loops are added as a step of the normalization. Since 2.5 that pair of arguments is refused, which counts as right.
"""

from torch_geometric.nn import GCNConv
from torch_geometric.utils import add_self_loops

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#6251",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.5"})],
    workaround="Pass add_self_loops=False, and add them to edge_index yourself.",
    apis=["torch_geometric.nn.GCNConv(normalize)"],
    fix="pyg-team/pytorch_geometric#8210, in 2.5.0",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0"},
    clean={"torch-geometric": "2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger("torch_geometric.nn.GCNConv", "given(add_self_loops) and add_self_loops == True and normalize == False")
    ],
)


def looped_by_layer(data, cell):
    try:
        conv = GCNConv(2, 2, add_self_loops=True, normalize=False)
    except ValueError:
        return looped_by_hand(data, cell)
    return on_pyg.with_unit_weights(conv, cell)(data.x, data.edge_index)


def looped_by_hand(data, cell):
    conv = on_pyg.with_unit_weights(GCNConv(2, 2, add_self_loops=False, normalize=False), cell)
    return conv(data.x, add_self_loops(data.edge_index, num_nodes=len(data.x))[0])


def neighbour_sums(graph, cell, looped):
    """What is left when each node's own features are taken off again."""
    return on_pyg.per_node(lambda data: looped(data, cell) - data.x, graph, cell)


@BUG.xfail
def test_reported(cell):
    path = Graph(3, [(0, 1), (1, 0), (1, 2), (2, 1)], x=[[0, 0], [2, 2], [1, 1]])
    assert_close(neighbour_sums(path, cell, looped_by_layer), [[2, 2], [1, 1], [2, 2]], cell)


@BUG.xfail(when=lambda graph: any(map(any, graph.x)))
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(neighbour_sums(graph, cell, looped_by_layer), graph.reduced(sum), cell)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(neighbour_sums(graph, cell, looped_by_hand), graph.reduced(sum), cell)
