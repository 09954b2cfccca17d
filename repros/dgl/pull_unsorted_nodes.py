"""`pull` gives nodes each other's results, unless their ids are given in rising order.

It computes a row for each node in sorted order, and writes those rows to the nodes in the order given.
"""

import dgl.function as fn
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2497",
    symptoms=[WrongValue(on={"dgl": ">=0.5,<0.6"})],
    workaround="Sort the nodes.",
    severity="medium",
    apis=["dgl.DGLGraph.pull"],
    affects=["dgl.DGLGraph.pull", "dgl.DGLGraph.prop_nodes", "dgl.DGLGraph.push", "dgl.DGLGraph.send_and_recv"],
    triggers=[Trigger(["dgl.DGLGraph.pull", "dgl.DGLGraph.prop_nodes"], data="the nodes are not in rising order")],
    fix="dmlc/dgl#2497",
    confirmed={"dgl": "0.5.0 0.5.1 0.5.2 0.5.3"},
    clean={"dgl": "0.4 0.4.1 0.4.3.post2 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

REPORTED = Graph(3, [(0, 1), (1, 2)], x=[[1], [2], [3]])


def pulled(graph, cell, descending):
    def layer(g):
        data = g.dstdata if cell.sampled else g.ndata
        data["out"] = torch.zeros_like(data["x"])
        nodes = sorted(set(g.edges()[1].tolist()), reverse=descending)
        g.pull(cell.ids(nodes), fn.copy_u("x", "m"), fn.sum("m", "out"))
        return data["out"]

    return on_dgl.per_node(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(pulled(REPORTED, cell, descending=True), [[0], [1], [2]], cell)


@BUG.xfail(when=lambda graph: len(set(graph.dst)) > 1)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(pulled(graph, cell, descending=True), graph.reduced(sum), cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(pulled(graph, cell, descending=False), graph.reduced(sum), cell)
