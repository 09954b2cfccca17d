"""A lazy `HeteroDictLinear` replaces the weights loaded into it with random ones on its first call.

Its hook for inferring the input widths is still in place after loading, and resets every parameter.
"""

from torch_geometric.nn import HeteroDictLinear

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, meets, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9472",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3,<2.4 || >=2.5,<2.6"})],
    workaround="Give the input widths in place of -1.",
    apis=["torch_geometric.nn.HeteroDictLinear"],
    fix="pyg-team/pytorch_geometric#9493, in 2.6.0",
    confirmed={"torch-geometric": "2.3.0 2.3.1 2.5.3"},
    clean={"torch-geometric": "2.6.0 2.6.1 2.7.0 2.8.1"},
    severity="high",
    affects=["torch_geometric.nn.HeteroDictLinear", "torch_geometric.nn.HGTConv"],
    triggers=[
        Trigger(
            ["torch_geometric.nn.HeteroDictLinear", "torch_geometric.nn.HGTConv"],
            "in_channels == -1",
            data="a checkpoint is loaded before its first call",
        )
    ],
)


def through_loaded_identity(graph, cell, width):
    saved = on_pyg.with_unit_weights(HeteroDictLinear(2, 2, list(graph.x)), cell).state_dict()
    layer = cell.place(HeteroDictLinear(width, 2, list(graph.x)))
    layer.load_state_dict(saved)
    return on_pyg.per_node(lambda data: layer(data.x_dict), graph, cell)


@BUG.xfail
@meets("lazy_linear_refuses_checkpoint")
def test_reported(cell):
    graph = HeteroGraph({"a": 1}, {("a", "r", "a"): [(0, 0)]}, x={"a": [[1, 2]]})
    assert_close(through_loaded_identity(graph, cell, -1), {"a": [[1, 2]]}, cell)


@BUG.xfail(when=lambda graph: graph.x)
@meets("lazy_linear_refuses_checkpoint")
@given_hetero_graphs()
def test_any_graph(cell, graph):
    assert_close(through_loaded_identity(graph, cell, -1), graph.x, cell)


@given_hetero_graphs()
def test_workaround(cell, graph):
    assert_close(through_loaded_identity(graph, cell, 2), graph.x, cell)
