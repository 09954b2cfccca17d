"""A batch that was converted with `.int()` cannot be batched again.

The conversion leaves the members' sizes in int64, and `dgl.batch` demands that they have the graph's type of id.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#6578"],
    symptoms=[Raises("DGLError", r"batch_num_nodes.* to have data type torch\.int32", on={"dgl": ">=2.0"})],
    severity="low",
    workaround="Convert the graphs before batching them.",
    apis=["dgl.batch", "dgl.DGLGraph.int"],
    affects=["dgl.batch", "dgl.DGLGraph.int", "dgl.unbatch"],
    triggers=[
        Trigger(
            "dgl.batch", beside=["dgl.DGLGraph.int"], data="a batch is converted with .int() and then batched again"
        )
    ],
    confirmed={"dgl": "2.3.0"},
    clean={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3"},
)

REPORTED = Graph(2, [(0, 1)])


def check(graph, cell, batch_in_int32):
    g, graph = on_dgl.loaded(graph, cell)
    again = dgl.batch([batch_in_int32(g)])
    assert_equal(again.batch_num_nodes(), [graph.num_nodes] * 2, "the sizes")
    assert_equal(again.ndata["x"], graph.x * 2, "the features")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda g: dgl.batch([g, g]).int())


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: dgl.batch([g, g]).int())


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, lambda g: dgl.batch([g.int(), g.int()]))
