"""After self loops are added to a batch or removed from it, a readout pools the wrong nodes or edges.

Removing left the members' edge counts as they were, until DGL 0.7. Adding, as documented, makes the batch one graph.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#4323",
    related=["dmlc/dgl#2630"],
    pitfall=True,
    symptoms=[WrongValue(on={"dgl": ">=0.5,<0.7"}, label="remove"), WrongValue(on={"dgl": ">=0.5"}, label="add")],
    workaround="Change the self loops of each graph before batching.",
    severity="medium",
    apis=["dgl.remove_self_loop", "dgl.add_self_loop", "dgl.batch"],
    triggers=[
        Trigger(
            ["dgl.remove_self_loop", "dgl.DGLGraph.remove_self_loop"],
            data="the graph is a batch",
            beside=["dgl.batch", "dgl.dataloading.GraphDataLoader"],
            label="remove",
        ),
        Trigger(
            ["dgl.add_self_loop", "dgl.DGLGraph.add_self_loop"],
            data="the graph is a batch",
            beside=["dgl.batch", "dgl.dataloading.GraphDataLoader"],
            label="add",
        ),
    ],
    fix="dmlc/dgl#3119, for removal only",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def check(graph, cell, change):
    g, graph = on_dgl.loaded(graph, cell)
    batch = change(dgl.batch([g, g]))
    assert_equal(batch.batch_num_edges(), [batch.num_edges() // 2] * 2, "the list of edge counts")
    assert_close(dgl.sum_nodes(batch, "x"), [list(map(sum, zip(*graph.x)))] * 2, cell, "the readout")


@BUG.xfail("remove")
def test_reported(cell):
    check(Graph(2, [(0, 0), (1, 0)]), cell, dgl.remove_self_loop)


@BUG.xfail("remove", when=lambda graph: any(u == v for u, v in graph.edges))
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, dgl.remove_self_loop)


@BUG.xfail("add", when=lambda graph: True)  # The size of any graph is lost.
@given_graphs()
def test_adding(cell, graph):
    check(graph, cell, dgl.add_self_loop)


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, lambda batch: dgl.batch([g.remove_self_loop().add_self_loop() for g in dgl.unbatch(batch)]))
