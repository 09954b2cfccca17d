"""The transforms `GDC`, `PPR` and `HeatKernel` keep the weight of only one of several parallel edges.

They assign the weights to a dense matrix, where they should add them up.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    workaround='Merge parallel edges first, with to_simple(g, copy_edata=True, aggregator="sum").',
    apis=["dgl.transforms.GDC"],
    affects=["dgl.transforms.GDC", "dgl.transforms.HeatKernel", "dgl.transforms.PPR"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph.", "cpu": "to_simple needs a CPU."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (0, 1)], w=[1, 2])


def one_step(g):
    return dgl.transforms.GDC([0, 1], "w", eps=0.5)(g).edata["w"]


@BUG.xfail
def test_reported(cell):
    assert_close(one_step(on_dgl.whole(REPORTED, cell)), [3], cell)


def test_workaround(cell):
    assert_close(one_step(dgl.to_simple(on_dgl.whole(REPORTED, cell), copy_edata=True, aggregator="sum")), [3], cell)
