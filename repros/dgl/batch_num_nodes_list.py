"""`set_batch_num_nodes` accepts a list, and every pooling layer then fails on it.

The sizes are stored as given, while the readout needs a tensor.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#6577",
    pitfall=True,
    symptoms=[
        Raises("AttributeError", r"'list' object has no attribute", through=["readout"], on={"dgl": ">=0.6,<2.0"})
    ],
    severity="low",
    workaround="Pass a tensor.",
    apis=["dgl.DGLGraph.set_batch_num_nodes", "dgl.nn.MaxPooling"],
    triggers=[Trigger("dgl.DGLGraph.set_batch_num_nodes", data="the sizes are a list, and the graph is then pooled")],
    fix="dmlc/dgl#6578",
    requires={"dgl": ">=0.6"},
    confirmed={"dgl": "0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3"},
    clean={"dgl": "2.0.0 2.1.0 2.3.0"},
)


def check(graph, cell, convert):
    g, graph = on_dgl.loaded(graph, cell)
    g.set_batch_num_nodes(convert([graph.num_nodes - 1, 1]))
    right = [[max(column) for column in zip(*graph.x[:-1])], graph.x[-1]]
    assert_close(dgl.nn.MaxPooling()(g, g.ndata["x"]), right, cell)


@BUG.xfail
def test_reported(cell):
    check(Graph(3, [(0, 1)], x=[[1], [2], [4]]), cell, list)


@BUG.xfail
@given_graphs(where=lambda graph: graph.num_nodes > 1)
def test_any_graph(cell, graph):
    check(graph, cell, list)


@given_graphs(where=lambda graph: graph.num_nodes > 1)
def test_workaround(cell, graph):
    check(graph, cell, cell.ids)
