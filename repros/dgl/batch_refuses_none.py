"""`dgl.batch` refuses `edata=None`, its documented way to leave the features out.

The check of the arguments lets only a list through, though the code after it provides for None.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("DGLError", r"must be a string list but got <class 'NoneType'>", on={"dgl": ">=0.5,<0.5.2"})],
    workaround="Pass an empty list.",
    apis=["dgl.batch(edata)"],
    affects=["dgl.batch(edata)", "dgl.unbatch"],
    fix="dmlc/dgl#2155",
    only={"fp32": "Nothing is computed.", "full": "It takes whole graphs."},
    confirmed={"dgl": "0.5.0 0.5.1"},
    clean={"dgl": "0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


def check(cell, edata):
    batch = dgl.batch([on_dgl.whole(Graph(2, [(0, 1)]), cell)] * 2, edata=edata)
    assert_equal([list(batch.ndata), list(batch.edata)], [["x"], []], "the fields")


@BUG.xfail
def test_reported(cell):
    check(cell, None)


def test_workaround(cell):
    check(cell, [])
