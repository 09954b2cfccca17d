"""The kernels refuse a contiguous tensor that has a dimension of size 1, as the gradient of a lone graph's readout has.

Such a dimension may have any stride, and `contiguous()` leaves it as it is. DGL's own check demands one stride.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2127",
    symptoms=[Raises("DGLError", r"Expect \w+ to be a contiguous tensor", on={"dgl": "==0.5.0"})],
    workaround="Install DGL 0.5.1, or copy a tensor of your own with clone(memory_format=torch.contiguous_format).",
    severity="low",
    apis=["dgl.ops.copy_e_sum"],
    affects=["dgl"],
    fix="dmlc/dgl#2127",
    everywhere=True,
    confirmed={"dgl": "0.5.0"},
    clean={"dgl": "0.5.1 0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

REPORTED = Graph(1, [(0, 0)], x=[[1, 2]])


def check(graph, cell, copy):
    def layer(g):  # The messages are the first two of three columns.
        return dgl.ops.copy_e_sum(g, copy(g.srcdata["x"].repeat(1, 2)[g.edges()[0], :3][:, :2]))

    assert_close(on_dgl.per_node(layer, graph, cell), graph.reduced(sum), cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, torch.Tensor.contiguous)


@BUG.xfail
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell, torch.Tensor.contiguous)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, lambda rows: rows.clone(memory_format=torch.contiguous_format))
