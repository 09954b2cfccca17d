"""A batch that was converted with `.int()` cannot be batched again.

The conversion leaves the members' sizes in int64, and `dgl.batch` demands that they have the graph's type of id.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#6578"],
    symptoms=[Raises("DGLError", r"batch_num_nodes.* to have data type torch\.int32", on={"dgl": ">=2.0"})],
    workaround="Convert the graphs before batching them.",
    apis=["dgl.batch", "dgl.DGLGraph.int"],
    affects=["dgl.batch", "dgl.DGLGraph.int", "dgl.unbatch"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={"dgl": "2.3.0"},
    clean={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3"},
)


@BUG.xfail
def test_reported(cell):
    batch = dgl.batch([on_dgl.structure(Graph(2, [(0, 1)]), cell.device)] * 2).int()
    assert_equal(dgl.batch([batch]).batch_num_nodes(), [2, 2], "the sizes")


def test_workaround(cell):
    batch = dgl.batch([on_dgl.structure(Graph(2, [(0, 1)]), cell.device).int()] * 2)
    assert_equal(dgl.batch([batch]).batch_num_nodes(), [2, 2], "the sizes")
