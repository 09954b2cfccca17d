"""`dgl.batch` refuses `edata=None`, its documented way to leave the features out.

The check of the arguments lets only a list through, though the code after it provides for None.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("DGLError", r"must be a string list but got <class 'NoneType'>", on={"dgl": ">=0.5,<0.5.2"})],
    severity="low",
    workaround="Pass an empty list.",
    apis=["dgl.batch(edata)"],
    affects=["dgl.batch(edata)", "dgl.unbatch"],
    triggers=[Trigger("dgl.batch", "ndata is None or edata is None")],
    fix="dmlc/dgl#2155",
    confirmed={"dgl": "0.5.0 0.5.1"},
    clean={"dgl": "0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

REPORTED = Graph(2, [(0, 1)])


def check(graph, cell, batched):
    g, graph = on_dgl.loaded(graph, cell)
    batch = batched([g, g])
    assert_equal(list(batch.edata), [], "the edges' fields")
    assert_equal(batch.ndata["x"], graph.x * 2, "the nodes' features")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda graphs: dgl.batch(graphs, edata=None))


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, lambda graphs: dgl.batch(graphs, edata=None))


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, lambda graphs: dgl.batch(graphs, edata=[]))
