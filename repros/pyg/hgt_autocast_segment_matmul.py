"""With pyg-lib installed, `HGTConv` fails under autocast on a mismatch of dtypes.

Autocast does not know pyg-lib's `segment_matmul`, which is handed reduced inputs and float32 weights.
"""

import torch
from torch_geometric.nn import HGTConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, meets, on_pyg

BUG = Bug(
    source="pyg-team/pyg-lib#271",
    symptoms=[
        Raises(
            "RuntimeError",
            r"same type.*for segment_matmul",
            on={"torch-geometric": ">=2.5", "pyg-lib": ""},
            cells=["amp"],
        )
    ],
    workaround="Turn autocast off for the layer.",
    apis=["torch_geometric.nn.HGTConv"],
    confirmed={"torch-geometric": "2.5.0 2.5.2 2.7.0 2.8.1", "pyg-lib": "0.4.0"},
    clean={"torch-geometric": "2.2.0 2.3.0 2.4.0"},
    severity="low",
    triggers=[Trigger("torch_geometric.nn.HGTConv")],
)


def build(graph):
    conv = HGTConv(2, 2, (list(graph.x), list(graph.edges)))
    for parameter in conv.parameters():
        torch.nn.init.constant_(parameter, 0.125)
    return conv


def attend(graph, cell):
    """The result, and the same in float32. That needs a layer of its own: a first call picks the kernel by timing."""
    with cell.autocast(enabled=False):
        x = {kind: torch.tensor(rows).float() for kind, rows in graph.x.items()}
        right = build(graph)(x, on_pyg.structure(graph).edge_index_dict)
    conv = cell.place(build(graph))
    return on_pyg.per_node(lambda data: conv(data.x_dict, data.edge_index_dict), graph, cell), right


@BUG.xfail
def test_reported(cell):
    assert_close(*attend(HeteroGraph({"a": 2}, {("a", "r", "a"): [(0, 1)]}), cell), cell)


@BUG.xfail
@meets("message_passing_without_destinations")
@meets("hetero_linear_without_rows")
@given_hetero_graphs()
def test_any_graph(cell, graph):
    assert_close(*attend(graph, cell), cell)


@meets("message_passing_without_destinations")
@meets("hetero_linear_without_rows")
@given_hetero_graphs()
def test_workaround(cell, graph):
    """The call stays: it runs outside autocast."""
    with cell.autocast(enabled=False):
        assert_close(*attend(graph, cell), cell)
