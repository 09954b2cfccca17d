"""On a CPU, `edge_softmax` refuses logits that are transposed, as they are when heads come first.

The kernel's output is made with `zeros_like`, which copies the strides, and DGL writes to contiguous tensors only.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("AssertionError", r"Cannot convert non-contiguous tensors", on={"dgl": ">=0.8.2"}, cells=["cpu"])],
    workaround="Call .contiguous() on the logits.",
    apis=["dgl.ops.edge_softmax"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.6.0"},
)


def weights(cell, prepare):
    by_head = cell.tensor([[1, 1], [2, 2], [3, 3]])
    return dgl.ops.edge_softmax(on_dgl.structure(Graph(2, [(0, 0), (1, 0)]), cell.device), prepare(by_head.t()))


@BUG.xfail
def test_reported(cell):
    assert_close(weights(cell, lambda logits: logits), [[0.5] * 3] * 2, cell)


def test_workaround(cell):
    assert_close(weights(cell, lambda logits: logits.contiguous()), [[0.5] * 3] * 2, cell)
