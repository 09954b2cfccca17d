"""`group_cat` joins rows whatever `dim` says, so it fails or mixes up the wrong axis.

The argument is never read.
"""

import torch
from torch_geometric import utils

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9766",
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.6,<2.7"}),
        Raises(
            "Exception",
            r"Sizes of tensors must match|out of bounds for dimension 0",
            on={"torch-geometric": ">=2.6,<2.7"},
        ),
        Raises(
            "RuntimeError",
            r"device-side assert triggered",
            through=["group_cat"],
            on={"torch-geometric": ">=2.6,<2.7"},
            cells=["cuda"],
        ),
    ],
    workaround="Transpose the tensors, and join them along dimension 0.",
    apis=["torch_geometric.utils.group_cat"],
    fix="pyg-team/pytorch_geometric#9766, in 2.7.0",
    confirmed={"torch-geometric": "2.6.1"},
    clean={"torch-geometric": "2.7.0 2.8.1"},
    severity="medium",
    triggers=[Trigger("torch_geometric.utils.group_cat", "dim != 0")],
)

REPORTED = Graph(2, [(0, 1)], x=[[1, 2], [3, 4]])


def neighbours(graph, cell):
    """The rows of each node's predecessors and of its successors, the groups of both, and all rows node by node."""
    data, graph = on_pyg.loaded(graph, cell)
    src, dst = data.edge_index
    pairs = sorted(zip(graph.dst + graph.src, graph.src + graph.dst), key=lambda pair: pair[0])
    return data.x[src], data.x[dst], [dst, src], torch.tensor([graph.x[other] for _, other in pairs])


@BUG.xfail
def test_reported(cell):
    first, second, groups, right = neighbours(REPORTED, cell)
    assert_equal(utils.group_cat([first.t(), second.t()], groups, dim=1), right.t())


@BUG.xfail(when=lambda graph: graph.edges)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    first, second, groups, right = neighbours(graph, cell)
    assert_equal(utils.group_cat([first.t(), second.t()], groups, dim=1), right.t())


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    first, second, groups, right = neighbours(graph, cell)
    assert_equal(utils.group_cat([first, second], groups, dim=0).t(), right.t())
