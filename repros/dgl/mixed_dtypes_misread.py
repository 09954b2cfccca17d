"""A message of two operands is wrong in silence if their dtypes differ, as they do in a layer under autocast.

The kernel reads both buffers in the first one's dtype. DGL 0.6 refuses such a pair.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, on_dgl, only

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"dgl": ">=0.5,<0.6"}, cells=["fp32"]),
        WrongValue(on={"dgl": ">=0.5,<0.6"}, cells=["amp"], varies=True, label="autocast"),
    ],
    severity="medium",
    workaround="Convert both operands to one dtype.",
    apis=["dgl.ops.u_mul_e_sum"],
    affects=["dgl.ops.gspmm", "dgl.nn.pytorch.NNConv"],
    triggers=[
        Trigger(
            ["dgl.ops.u_mul_e_sum", "dgl.ops.gspmm", "dgl.function.u_mul_e"], data="the two operands differ in dtype"
        )
    ],
    confirmed={"dgl": "0.5.0 0.5.1 0.5.2 0.5.3"},
    clean={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0)], x=[[1], [2]], w=[3, 4])


def check(graph, cell, weights):
    def layer(g):
        return dgl.ops.u_mul_e_sum(g, g.srcdata["x"], weights(g.edata["w"][:, None]))

    right = graph.reduced(sum, [[w * x for x in graph.x[u]] for u, w in zip(graph.src, graph.w)])
    assert_close(on_dgl.per_node(layer, graph, cell), right, cell)


def check_right_or_refused(graph, cell, weights):
    try:
        check(graph, cell, weights)
    except dgl.DGLError as error:
        assert_equal("data type" in str(error), True, "whether the error names the dtype")


@BUG.xfail
@only(fp32="Fixed dtype: the pair is float32 and float64, and those releases have no kernel for another.")
def test_reported(cell):
    check_right_or_refused(REPORTED, cell, lambda w: w.double())


@BUG.xfail(when=lambda graph: any(graph.w))
@only(fp32="Fixed dtype: the pair is float32 and float64, and those releases have no kernel for another.")
@given_graphs()
def test_any_graph(cell, graph):
    check_right_or_refused(graph, cell, lambda w: w.double())


@BUG.xfail("autocast")
@only(amp="Fixed dtype: it is autocast that gives the weights theirs.")
def test_autocast(cell):
    check_right_or_refused(REPORTED, cell, lambda w: torch.mm(w, cell.tensor([[1]])))


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, lambda w: w.double().to(cell.dtype))
