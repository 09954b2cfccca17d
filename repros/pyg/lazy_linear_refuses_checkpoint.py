"""A layer built with an input width of -1 cannot load its own checkpoint.

Nothing gives the lazy weight its shape before torch copies into it. The step was added in 2.0.3, and lost in 2.4.0.
"""

from torch_geometric.nn import SAGEConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#8234",
    related=["pyg-team/pytorch_geometric#3640"],
    symptoms=[
        Raises(
            "RuntimeError",
            r"While copying the parameter named",
            through=["load_state_dict"],
            on={"torch-geometric": ">=2.0,<2.0.3 || ==2.4.*"},
        )
    ],
    workaround="Give the input width in place of -1.",
    apis=["torch_geometric.nn.Linear"],
    fix="pyg-team/pytorch_geometric#8242, in 2.5.0",
    confirmed={"torch-geometric": "2.0.2 2.4.0"},
    clean={"torch-geometric": "2.0.3 2.3.1 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            [
                "torch_geometric.nn.Linear",
                "torch_geometric.nn.GATConv",
                "torch_geometric.nn.GATv2Conv",
                "torch_geometric.nn.GCNConv",
                "torch_geometric.nn.GraphConv",
                "torch_geometric.nn.SAGEConv",
                "torch_geometric.nn.TransformerConv",
            ],
            "in_channels in (-1, (-1, -1))",
            data="a checkpoint is loaded before its first call",
        )
    ],
)


def sums_after_loading(graph, cell, width):
    trained, conv = (cell.place(SAGEConv(channels, 2, aggr="add", root_weight=False)) for channels in (2, width))
    conv.load_state_dict(on_pyg.with_unit_weights(trained, cell).state_dict())
    return on_pyg.per_node(lambda data: conv(data.x, data.edge_index), graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(sums_after_loading(Graph(2, [(0, 1)], x=[[1, 2], [3, 4]]), cell, -1), [[0, 0], [1, 2]], cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(sums_after_loading(graph, cell, -1), graph.reduced(sum), cell)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(sums_after_loading(graph, cell, 2), graph.reduced(sum), cell)
