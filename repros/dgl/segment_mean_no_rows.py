"""`mean_edges` is NaN for a graph without edges, though that graph gets 0 in a batch where another has some.

`segment_reduce` clamps each segment's length between 1 and the number of rows, which is 0. dmlc/dgl#2786 mended the
same line for the mean over neighbours.
"""

from statistics import mean

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.5.3", "torch": ">=1.8"})],
    workaround="Divide sum_edges by batch_num_edges().clamp(min=1).",
    severity="medium",
    apis=["dgl.mean_edges", "dgl.ops.segment_reduce"],
    affects=[
        "dgl.mean_edges",
        "dgl.ops.segment_reduce",
        "dgl.broadcast_edges",
        "dgl.max_edges",
        "dgl.readout_edges",
        "dgl.readout_nodes",
        "dgl.softmax_edges",
        "dgl.sum_edges",
    ],
    triggers=[
        Trigger("dgl.mean_edges", data="no graph in the batch has an edge"),
        Trigger("dgl.readout_edges", "op == 'mean'", data="no graph in the batch has an edge"),
        Trigger("dgl.ops.segment_reduce", "reducer == 'mean'", data="every segment is empty"),
    ],
    related=["dmlc/dgl#2777"],
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
    clean={"torch": "1.7.1"},
)


@BUG.xfail
def test_reported(cell):
    g, _ = on_dgl.loaded(Graph(1, []), cell)
    assert_close(dgl.mean_edges(g, "w"), [0], cell)


@BUG.xfail(when=lambda graph: not graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    g, graph = on_dgl.loaded(graph, cell)
    assert_close(dgl.mean_edges(g, "w"), [mean(graph.w or [0])], cell)


@given_graphs()
def test_workaround(cell, graph):
    g, graph = on_dgl.loaded(graph, cell)
    assert_close(dgl.sum_edges(g, "w") / g.batch_num_edges().clamp(min=1), [mean(graph.w or [0])], cell)
