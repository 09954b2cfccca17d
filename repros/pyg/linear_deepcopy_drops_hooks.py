"""A deep copy of a PyG layer computes something else if one of its `Linear` parts has a hook.

`Linear.__deepcopy__` builds a new module and copies only the weight and the bias into it.
"""

import copy

from torch_geometric.nn import SAGEConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.7"})],
    workaround="Copy the layer first, and register the hooks on the copy.",
    apis=["torch_geometric.nn.Linear"],
    fix="pyg-team/pytorch_geometric#10248, in 2.7.0",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1"},
    clean={"torch-geometric": "2.7.0 2.8.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            ["torch_geometric.nn.Linear", "torch_geometric.nn.MessagePassing"],
            data="it is deep-copied while a `Linear` of PyG's has a hook",
            beside=["torch.nn.Module.register_forward_hook", "torch.nn.Module.register_forward_pre_hook"],
        )
    ],
)


def negate(conv):
    conv.lin_l.register_forward_hook(lambda module, inputs, out: -out)
    return conv


def negated_sums(graph, cell, first, then):
    conv = then(first(on_pyg.with_unit_weights(SAGEConv(2, 2, aggr="add", root_weight=False), cell)))
    return on_pyg.per_node(lambda data: conv(data.x, data.edge_index), graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(negated_sums(Graph(2, [(0, 1)], x=[[1, 2]] * 2), cell, negate, copy.deepcopy)[1], [-1, -2], cell)


@BUG.xfail(when=lambda graph: any(map(any, graph.reduced(sum))))
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(-negated_sums(graph, cell, negate, copy.deepcopy), graph.reduced(sum), cell)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(-negated_sums(graph, cell, copy.deepcopy, negate), graph.reduced(sum), cell)
