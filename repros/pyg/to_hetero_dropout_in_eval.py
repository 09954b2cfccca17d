"""After `to_hetero`, `F.dropout(..., training=self.training)` still drops in eval mode.

Tracing records the value that `self.training` had at the time. Since 2.4 there is a warning, and the same result.
"""

import torch
from torch_geometric.nn import to_hetero

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, meets, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7745",
    related=["pyg-team/pytorch_geometric#7772"],
    pitfall=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Use the module torch.nn.Dropout.",
    apis=["torch_geometric.nn.to_hetero"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="high",
    triggers=[
        Trigger(
            "torch.nn.functional.dropout",
            "given(training)",
            data="`training` is that of a module which `to_hetero` converts",
            beside=["torch_geometric.nn.to_hetero", "torch_geometric.nn.to_hetero_with_bases"],
        )
    ],
)


class Functional(torch.nn.Module):
    def forward(self, x):
        return torch.nn.functional.dropout(x, 1.0, training=self.training)


class Modular(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.dropout = torch.nn.Dropout(1.0)

    def forward(self, x):
        return self.dropout(x)


def evaluate(model, graph, cell):
    model = to_hetero(model, (list(graph.x), list(graph.edges))).eval()
    return on_pyg.per_node(lambda data: model(data.x_dict), graph, cell)


@BUG.xfail
@meets("to_hetero_fx_list")
def test_reported(cell):
    graph = HeteroGraph({"paper": 1, "author": 1}, {("author", "writes", "paper"): [(0, 0)]})
    assert_close(evaluate(Functional(), graph, cell), graph.x, cell)


@BUG.xfail(when=lambda graph: any(any(row) for rows in graph.x.values() for row in rows))
@meets("to_hetero_fx_list")
@given_hetero_graphs()
def test_any_graph(cell, graph):
    assert_close(evaluate(Functional(), graph, cell), graph.x, cell)


@meets("to_hetero_fx_list")
@given_hetero_graphs()
def test_workaround(cell, graph):
    assert_close(evaluate(Modular(), graph, cell), graph.x, cell)
