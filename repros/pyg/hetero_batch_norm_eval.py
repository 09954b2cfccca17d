"""`HeteroBatchNorm` fails in eval mode.

It reads its running variance under a misspelt name.
"""

from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7325",
    fix="pyg-team/pytorch_geometric#7325, in 2.4.0",
    symptoms=[Raises("AttributeError", "no attribute 'running_Var'", on={"torch-geometric": "==2.3.*"})],
    workaround="Before you evaluate, set `norm.running_Var = norm.running_var`.",
    apis=["torch_geometric.nn.HeteroBatchNorm"],
    confirmed={"torch-geometric": "2.3.1"},
    clean={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.nn.HeteroBatchNorm", "track_running_stats != False", data="the model is put in eval mode"
        )
    ],
)

REPORTED = Graph(2, [(0, 1)], x=[[-1], [1]])


def check(graph, cell, both_spellings=False):
    """The running mean starts at 0 and the variance at 1, so the features stay as they are."""
    norm = cell.place(nn.HeteroBatchNorm(len(graph.x[0]), 1)).eval()
    if both_spellings:
        norm.running_Var = norm.running_var
    assert_close(on_pyg.per_node(lambda data: norm(data.x, cell.ids([0] * len(data.x))), graph, cell), graph.x, cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: the misspelt name is set afterwards."""
    check(graph, cell, both_spellings=True)
