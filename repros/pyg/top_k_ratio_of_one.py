"""`TopKPooling(ratio=1.0)` keeps one node of each graph, and not all of them.

The documentation tells a share from a count by its type, and the code by its being less than 1. `SAGPooling`,
`ASAPooling` and `PANPooling` select in the same way.
"""

from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#5395"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.2"})],
    workaround="Give a count that no graph reaches.",
    apis=["torch_geometric.nn.TopKPooling"],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2"},
    affects=[
        "torch_geometric.nn.TopKPooling",
        "torch_geometric.nn.SAGPooling",
        "torch_geometric.nn.PANPooling",
        "torch_geometric.nn.ASAPooling",
    ],
    severity="medium",
    triggers=[
        Trigger(
            ["torch_geometric.nn.TopKPooling", "torch_geometric.nn.SAGPooling", "torch_geometric.nn.PANPooling"],
            "ratio == 1.0 and min_score is None",
        ),
        Trigger("torch_geometric.nn.ASAPooling", "ratio == 1.0"),
    ],
)

REPORTED = Graph(3, [(0, 1)], x=[[1], [2], [3]])


def nodes_kept(pool, graph, cell):
    data, _ = on_pyg.loaded(graph, cell)
    return len(cell.place(pool)(data.x[:, :1], data.edge_index)[0])


@BUG.xfail
def test_reported(cell):
    assert_equal(nodes_kept(nn.TopKPooling(1, ratio=1.0), REPORTED, cell), 3)


@BUG.xfail(when=lambda graph: graph.num_nodes > 1)
@given_graphs()
def test_any_graph(cell, graph):
    assert_equal(nodes_kept(nn.TopKPooling(1, ratio=1.0), graph, cell), graph.num_nodes)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_equal(nodes_kept(nn.TopKPooling(1, ratio=1_000_000), graph, cell), graph.num_nodes)
