"""With pyg-lib installed, `HeteroLinear` and `HGTConv` fail on an input without rows, which a batch may well be.

The layer times its two kernels for each order of magnitude of rows, and takes the logarithm of 0.
"""

import torch
from torch_geometric.nn import HeteroLinear

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#8615"],
    symptoms=[
        Raises(
            "ValueError",
            r"math domain error|expected a positive input",
            through=["linear"],
            on={"torch-geometric": ">=2.5", "pyg-lib": ""},
        )
    ],
    workaround="Skip the layer when its input is empty.",
    apis=["torch_geometric.nn.HeteroLinear"],
    confirmed={"torch-geometric": "2.5.0 2.5.2 2.7.0 2.8.1", "pyg-lib": "0.4.0"},
    clean={"torch-geometric": "2.2.0 2.3.0 2.4.0"},
    severity="low",
    affects=["torch_geometric.nn.HeteroLinear", "torch_geometric.nn.HGTConv"],
    triggers=[
        Trigger("torch_geometric.nn.HeteroLinear", data="its input has no rows"),
        Trigger("torch_geometric.nn.HGTConv", data="a batch has no node of any type that sends messages"),
    ],
)


def source_sums(graph, cell, skip_empty=False):
    layer = cell.place(HeteroLinear(2, 1, 2, bias=False))
    for weight in layer.parameters():
        torch.nn.init.ones_(weight)

    def on_edges(data):
        rows = data.x[data.edge_index[0]]
        return rows[:, 0] if skip_empty and not len(rows) else layer(rows, cell.ids([0] * len(rows)))[:, 0]

    return on_pyg.per_edge(on_edges, graph, cell)


@BUG.xfail
@meets("hetero_linear_autocast")
def test_reported(cell):
    assert_close(source_sums(Graph(1, []), cell), [], cell)


@BUG.xfail(when=lambda graph: not all(graph.in_degrees))
@meets("hetero_linear_autocast")
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(source_sums(graph, cell), [sum(graph.x[u]) for u in graph.src], cell)


@meets("hetero_linear_autocast")
@given_graphs()
def test_workaround(cell, graph):
    assert_close(source_sums(graph, cell, skip_empty=True), [sum(graph.x[u]) for u in graph.src], cell)
