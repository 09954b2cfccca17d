"""Over several relations, `apply_edges` with `u_sub_v` and its like reads the wrong operand when features are scalars.

To give the right operand a second dimension, DGL unsqueezes the left one. The result also has a dimension too many,
so backward through `edge_softmax` fails.
"""

import dgl.function as fn

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, meets, on_dgl

BUG = Bug(
    source="dmlc/dgl#4944",
    symptoms=[
        WrongValue(on={"dgl": "==0.9.1"}),
        Raises("RuntimeError", r"EdgeSoftmax_heteroBackward returned an invalid gradient", on={"dgl": "==0.9.1"}),
    ],
    workaround="Give the features a second dimension.",
    apis=["dgl.DGLGraph.apply_edges"],
    affects=["dgl.DGLGraph.apply_edges", "dgl.ops.edge_softmax", "dgl.DGLGraph.update_all"],
    fix="dmlc/dgl#4944",
    requires={"dgl": ">=0.8"},
    only={"fp32": "The operand is wrong in any precision.", "full": "A block takes the same steps."},
    confirmed={"dgl": "0.9.1"},
    clean={"dgl": "2.3.0"},
)

AB, BA = ("a", "s", "b"), ("b", "u", "a")


def check(cell, shape):
    g = on_dgl.structure(HeteroGraph({"a": 2, "b": 2}, {AB: [(0, 1)], BA: [(0, 1)]}), cell.device)
    g.ndata["x"] = {"a": cell.tensor([1, 2]).view(shape), "b": cell.tensor([10, 20]).view(shape)}
    g.apply_edges(fn.u_sub_v("x", "x", "out"))
    assert_close([g.edata["out"][key].flatten() for key in (AB, BA)], [[1 - 20], [10 - 2]], cell)


@BUG.xfail
@meets("edge_softmax_hetero")  # Up to 0.9.0, the same function fails a few lines later.
def test_reported(cell):
    check(cell, [2])


def test_workaround(cell):
    check(cell, [2, 1])
