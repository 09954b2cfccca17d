"""After a torch upgrade, `to_hetero` fails on every model with an AttributeError from `torch.fx`.

PyG's tracer borrows `List` from the imports of a private torch module, which has stopped importing it.
Other uses of that module fail in the same way before torch 1.10, and in PyG 2.1 from torch 1.13 on.
"""

import torch
from torch_geometric.nn import HeteroConv, SAGEConv, to_hetero

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, meets, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9965",
    related=["pyg-team/pytorch_geometric#6023", "pyg-team/pytorch_geometric#6185"],
    symptoms=[
        Raises(
            "AttributeError", r"no attribute '(List|Union)'", on={"torch-geometric": ">=2.1,<2.7", "torch": ">=2.7"}
        ),
        Raises("AttributeError", r"'_module_getattr'", on={"torch-geometric": "==2.1.*", "torch": ">=1.13,<2.7"}),
        Raises("ModuleNotFoundError", r"fx\._symbolic_trace", on={"torch-geometric": "==2.1.*", "torch": "<1.10"}),
        Raises("AttributeError", r"no attribute 'compatibility'", on={"torch-geometric": ">=2.2", "torch": "<1.10"}),
    ],
    workaround="Build the model with HeteroConv.",
    apis=["torch_geometric.nn.to_hetero"],
    affects=["torch_geometric.nn.to_hetero", "torch_geometric.nn.to_hetero_with_bases"],
    fix="pyg-team/pytorch_geometric#9983, in 2.7.0",
    confirmed={"torch-geometric": "2.1.0.post1 2.2.0 2.4.0 2.5.2 2.6.1", "torch": "1.9.0 2.7.1 2.15.0"},
    clean={"torch-geometric": "2.0.4 2.7.0 2.8.1"},
    severity="low",
    triggers=[Trigger(["torch_geometric.nn.to_hetero", "torch_geometric.nn.to_hetero_with_bases"])],
)


class Sums(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = SAGEConv(2, 2, aggr="add", root_weight=False)

    def forward(self, x, edge_index):
        return self.conv(x, edge_index)


def run(model, graph, cell):
    model = on_pyg.with_unit_weights(model, cell)
    return on_pyg.per_node(lambda data: model(data.x_dict, data.edge_index_dict), graph, cell)


@BUG.xfail
def test_reported(cell):
    graph = HeteroGraph({"a": 2}, {("a", "r", "a"): [(0, 1)]}, x={"a": [[1, 2], [3, 4]]})
    assert_close(run(to_hetero(Sums(), (["a"], list(graph.edges))), graph, cell), {"a": [[0, 0], [1, 2]]}, cell)


@BUG.xfail
@meets("message_passing_without_destinations")
@given_hetero_graphs()
def test_any_graph(cell, graph):
    assert_close(run(to_hetero(Sums(), (list(graph.x), list(graph.edges))), graph, cell), graph.reduced(sum), cell)


@meets("message_passing_without_destinations")
@given_hetero_graphs()
def test_workaround(cell, graph):
    assert_close(run(HeteroConv({key: Sums().conv for key in graph.edges}), graph, cell), graph.reduced(sum), cell)
