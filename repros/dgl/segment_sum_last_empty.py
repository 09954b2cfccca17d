"""Backward through a sum or mean of segments fails if the last is empty, as when a batch's last graph has no edges.

The backward pass marks the row at which each segment starts, and an empty last one starts past the end.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="dmlc/dgl#2610",
    symptoms=[
        Raises("RuntimeError", r"index (\d+) is out of bounds for dimension 0 with size \1\b", on={"dgl": "==0.5.3"})
    ],
    workaround="Add a last segment of one row, and drop its result.",
    apis=["dgl.ops.segment_reduce"],
    affects=[
        "dgl.ops.segment_reduce",
        "dgl.ops.segment_softmax",
        "dgl.readout_edges",
        "dgl.readout_nodes",
        "dgl.broadcast_edges",
        "dgl.max_edges",
        "dgl.mean_edges",
        "dgl.softmax_edges",
        "dgl.sum_edges",
    ],
    fix="dmlc/dgl#2610",
    only={
        "cpu": "On CUDA a bad index spoils the process.",
        "fp32": "Precision plays no part.",
        "full": "It takes no graph.",
    },
    confirmed={"dgl": "0.5.3"},
    clean={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


def check(cell, lengths):
    x = cell.tensor([[1]] * sum(lengths), requires_grad=True)
    dgl.ops.segment_reduce(cell.ids(lengths), x, "sum")[:2].sum().backward()
    assert_close(x.grad[:2], [[1], [1]], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(cell, [2, 0])


def test_workaround(cell):
    check(cell, [2, 0, 1])
