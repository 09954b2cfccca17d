"""`segment_reduce` gives no rows for empty segments at the end, so `sum_edges` loses a batch's last graphs.

It passes messages on a graph from rows to segments, and lets DGL infer the number of segments from the edges.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="dmlc/dgl#2228",
    symptoms=[WrongValue(on={"dgl": ">=0.5,<0.5.3"})],
    workaround="Add a last segment of one row, and drop its result.",
    apis=["dgl.ops.segment_reduce"],
    affects=["dgl.ops.segment_reduce", "dgl.ops.segment_softmax", "dgl.readout_edges", "dgl.readout_nodes"],
    fix="dmlc/dgl#2228",
    only={"fp32": "Precision plays no part.", "full": "It takes no graph."},
    confirmed={"dgl": "0.5.0"},
)


@BUG.xfail
def test_reported(cell):
    assert_close(dgl.ops.segment_reduce(cell.ids([2, 0]), cell.tensor([[1], [2]])), [[3], [0]], cell)


def test_workaround(cell):
    assert_close(dgl.ops.segment_reduce(cell.ids([2, 0, 1]), cell.tensor([[1], [2], [0]]))[:-1], [[3], [0]], cell)
