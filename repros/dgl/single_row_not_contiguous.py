"""The kernels refuse a contiguous tensor that has a dimension of size 1, as the gradient of a lone graph's readout has.

Such a dimension may have any stride, and `contiguous()` leaves it as it is. DGL's own check demands one stride.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#2127",
    symptoms=[Raises("DGLError", r"Expect \w+ to be a contiguous tensor", on={"dgl": "==0.5.0"})],
    workaround="Install DGL 0.5.1, or keep two rows and two columns at the least.",
    apis=["dgl.ops.copy_e_sum"],
    affects=["dgl"],
    fix="dmlc/dgl#2127",
    everywhere=True,
    only={"fp32": "Nothing is computed.", "full": "A block takes the same steps."},
    confirmed={"dgl": "0.5.0"},
    clean={"dgl": "0.5.1 0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


def check(cell, rows):
    """Each node has a loop, whose features are the first two of three columns."""
    g = on_dgl.structure(Graph(rows, [(node, node) for node in range(rows)]), cell.device)
    assert_close(dgl.ops.copy_e_sum(g, cell.tensor([[1, 2, 3]] * rows)[:, :2].contiguous()), [[1, 2]] * rows, cell)


@BUG.xfail
def test_reported(cell):
    check(cell, rows=1)


def test_workaround(cell):
    check(cell, rows=2)
