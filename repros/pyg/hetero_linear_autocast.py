"""Without pyg-lib, `HeteroLinear` fails under autocast on a mismatch of dtypes.

It makes its output in the input's float32, and assigns each type's reduced rows to it through a mask.
"""

import torch
from torch_geometric.nn import HeteroLinear

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7473",
    symptoms=[
        Raises(
            "RuntimeError",
            r"Index put requires the source and destination dtypes match",
            through=["linear"],
            on={"torch-geometric": ">=2.0,<2.4"},
            cells=["amp"],
            without=["pyg-lib"],
        )
    ],
    workaround="Turn autocast off for the layer.",
    apis=["torch_geometric.nn.HeteroLinear"],
    affects=["torch_geometric.nn.HeteroLinear", "torch_geometric.nn.HEATConv"],
    fix="pyg-team/pytorch_geometric#7473, in 2.4.0",
    confirmed={"torch-geometric": "2.1.0.post1 2.2.0 2.3.1"},
    clean={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[Trigger(["torch_geometric.nn.HeteroLinear", "torch_geometric.nn.HEATConv"])],
)


def row_sums(graph, cell):
    layer = cell.place(HeteroLinear(2, 1, 2, bias=False))
    for weight in layer.parameters():
        torch.nn.init.ones_(weight)
    return on_pyg.per_node(lambda data: layer(data.x, cell.ids(range(len(data.x))).clamp(max=1)), graph, cell)[:, 0]


@BUG.xfail
def test_reported(cell):
    assert_close(row_sums(Graph(3, [], x=[[1, 2], [-3, 4], [5, 6]]), cell), [3, 1, 11], cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(row_sums(graph, cell), [sum(row) for row in graph.x], cell)


@given_graphs()
def test_workaround(cell, graph):
    """The call stays: it runs outside autocast."""
    with cell.autocast(enabled=False):
        assert_close(row_sums(graph, cell), [sum(row) for row in graph.x], cell)
