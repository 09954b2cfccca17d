"""A batch of graphs comes back from `save_graphs` as one graph, so a readout pools them all together.

The file has no place for the sizes of the batch's members.
"""

import tempfile

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, meets, on_dgl

BUG = Bug(
    source="dmlc/dgl#7320",
    related=["dmlc/dgl#936"],
    pitfall=True,
    symptoms=[WrongValue(on={"dgl": ">=0.5"})],
    workaround="Save dgl.unbatch(batch), and batch the graphs again after loading.",
    severity="medium",
    apis=["dgl.save_graphs", "dgl.load_graphs", "dgl.batch"],
    triggers=[
        Trigger(
            ["dgl.save_graphs", "dgl.data.utils.save_graphs"], data="one of the graphs is a batch", beside=["dgl.batch"]
        )
    ],
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def check(graph, cell, split=lambda batch: [batch]):
    g, graph = on_dgl.loaded(graph, cell)
    with tempfile.TemporaryDirectory() as folder:
        dgl.save_graphs(f"{folder}/graphs", split(dgl.batch([g, g])))
        batch = dgl.batch(dgl.load_graphs(f"{folder}/graphs")[0])
    assert_equal(batch.batch_num_nodes(), [graph.num_nodes] * 2, "the list of sizes")
    assert_equal([member.ndata["x"] for member in dgl.unbatch(batch)], [graph.x] * 2, "the features")


@BUG.xfail
def test_reported(cell):
    check(Graph(2, [(0, 1)]), cell)


@BUG.xfail(when=lambda graph: True)  # The size of any graph is lost.
@meets("load_graphs_empty_bfloat16", when=lambda graph: not graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@meets("load_graphs_empty_bfloat16", when=lambda graph: not graph.edges)
@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, dgl.unbatch)
