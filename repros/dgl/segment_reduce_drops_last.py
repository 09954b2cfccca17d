"""`segment_reduce` gives no rows for empty segments at the end, so `sum_edges` loses a batch's last graphs.

It passes messages on a graph from rows to segments, and lets DGL infer the number of segments from the edges.
"""

from dgl.ops import segment

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="dmlc/dgl#2228",
    symptoms=[
        WrongValue(on={"dgl": ">=0.5,<0.5.3"}),
        Raises(
            "RuntimeError",
            r"repeats must have the same size as input",
            on={"dgl": ">=0.5,<0.5.3"},
            through=["segment_softmax"],
        ),
    ],
    workaround="Add a last segment of one row, and drop its result.",
    apis=["dgl.ops.segment.segment_reduce"],
    affects=[
        "dgl.ops.segment.segment_reduce",
        "dgl.ops.segment.segment_softmax",
        "dgl.readout_edges",
        "dgl.readout_nodes",
        "dgl.broadcast_edges",
        "dgl.max_edges",
        "dgl.mean_edges",
        "dgl.softmax_edges",
        "dgl.sum_edges",
    ],
    fix="dmlc/dgl#2228",
    only={"fp32": "Precision plays no part.", "full": "It takes no graph."},
    confirmed={"dgl": "0.5.0 0.5.1"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


@BUG.xfail
def test_reported(cell):
    assert_close(segment.segment_reduce(cell.ids([2, 0]), cell.tensor([[1], [2]])), [[3], [0]], cell)


@BUG.xfail
def test_softmax(cell):
    assert_close(segment.segment_softmax(cell.ids([2, 0]), cell.tensor([[1], [1]])), [[0.5], [0.5]], cell)


def test_workaround(cell):
    assert_close(segment.segment_reduce(cell.ids([2, 0, 1]), cell.tensor([[1], [2], [0]]))[:-1], [[3], [0]], cell)
