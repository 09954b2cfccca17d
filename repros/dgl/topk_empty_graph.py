"""In a batch where a graph has no edges, `topk_edges` gives graphs each other's values, or fails if that one is last.

The padding is laid out by adding a jump at each graph's first row. An empty graph shares that row with the next, so one
jump is lost. `topk_nodes` does the same for a type of node that a graph lacks.
"""

import dgl

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"dgl": ">=0.6"}),
        Raises("IndexError", r"index (\d+ )?is out of bounds for dimension", on={"dgl": ">=0.6"}, label="last"),
    ],
    workaround="Leave the graphs without edges out of the batch.",
    apis=["dgl.topk_edges"],
    affects=["dgl.topk_edges", "dgl.readout_edges", "dgl.readout_nodes", "dgl.topk_nodes"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def largest(cell, weights):
    batch = dgl.batch([on_dgl.whole(Graph(1, [(0, 0)] * len(own), w=own), cell) for own in weights])
    batch.edata["w"] = batch.edata["w"][:, None]
    return dgl.topk_edges(batch, "w", 1)[0].flatten()


@BUG.xfail
def test_reported(cell):
    assert_close(largest(cell, [[1], [], [2, 3]]), [1, 0, 3], cell)


@BUG.xfail("last")
def test_last_graph_empty(cell):
    assert_close(largest(cell, [[1], []]), [1, 0], cell)


def test_workaround(cell):
    assert_close(largest(cell, [[1], [2, 3]]), [1, 3], cell)
