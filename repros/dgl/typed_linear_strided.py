"""`TypedLinear` with block-diagonal weights fails on features that are transposed, or sliced by columns.

It cuts the rows into blocks with `view`, which needs them to be contiguous.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"view size is not compatible", on={"dgl": ">=0.8"})],
    workaround="Pass x.contiguous().",
    severity="low",
    apis=["dgl.nn.TypedLinear"],
    affects=["dgl.nn.TypedLinear", "dgl.nn.pytorch.TypedLinear"],
    triggers=[
        Trigger("dgl.nn.TypedLinear", "regularizer == 'bdd'", data="its input is transposed, or sliced by columns")
    ],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0)], x=[[1, 2], [3, 4]])


def check(graph, cell, passed):
    linear = cell.place(dgl.nn.TypedLinear(2, 2, num_types=1, regularizer="bdd", num_bases=2))
    torch.nn.init.constant_(linear.W, 2)

    def layer(g):
        x = g.srcdata["x"].repeat(1, 2)[:, :2]
        return linear(passed(x), cell.ids([0] * len(x)))[: g.num_dst_nodes()]

    assert_close(on_dgl.per_node(layer, graph, cell), [[2 * a, 2 * b] for a, b in graph.x], cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda x: x)


@BUG.xfail(when=lambda graph: graph.num_nodes > 1)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, lambda x: x)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: its input is contiguous."""
    check(graph, cell, lambda x: x.contiguous())
