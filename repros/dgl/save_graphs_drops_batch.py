"""A batch of graphs comes back from `save_graphs` as one graph, so a readout pools them all together.

The file has no place for the sizes of the batch's members.
"""

import tempfile

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#7320",
    related=["dmlc/dgl#936"],
    pitfall=True,
    symptoms=[WrongValue(on={"dgl": ">=0.5"})],
    workaround="Save dgl.unbatch(batch), and batch the graphs again after loading.",
    apis=["dgl.save_graphs", "dgl.load_graphs", "dgl.batch"],
    only={"fp32": "Only the sizes are lost, and no feature is computed.", "full": "Blocks are not batched."},
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def sizes_after_loading(graph, cell, split=lambda batch: [batch]):
    batch = dgl.batch([on_dgl.whole(graph, cell)] * 2)
    with tempfile.TemporaryDirectory() as folder:
        dgl.save_graphs(f"{folder}/graphs", split(batch))
        return dgl.batch(dgl.load_graphs(f"{folder}/graphs")[0]).batch_num_nodes()


@BUG.xfail
def test_reported(cell):
    assert_equal(sizes_after_loading(Graph(2, [(0, 1)]), cell), [2, 2], "the list of sizes")


@BUG.xfail(when=lambda graph: True)
@given_graphs()
def test_any_graph(cell, graph):
    assert_equal(sizes_after_loading(graph, cell), [graph.num_nodes] * 2, "the list of sizes")


@given_graphs()
def test_workaround(cell, graph):
    assert_equal(sizes_after_loading(graph, cell, dgl.unbatch), [graph.num_nodes] * 2, "the list of sizes")
