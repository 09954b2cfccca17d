"""`LaborSampler` draws edges whose probability is 0.

The choice of edges is made in C++, and takes no heed of a weight of 0 in `prob`.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=1.0,<1.1"})],
    workaround="Remove those edges from the graph.",
    apis=["dgl.dataloading.LaborSampler"],
    only={"fp32": "No feature is computed.", "sampled": "It is the sampler."},
    confirmed={"dgl": "1.0.4"},
    clean={"dgl": "1.1.3 2.3.0"},
)

REPORTED = Graph(5, [(1, 0), (2, 0), (3, 0), (4, 0)], w=[1, 0, 1, 0])


def drawn(cell, g):
    sampler = dgl.dataloading.LaborSampler([1], prob="w")
    return sorted({node for _ in range(64) for node in sampler.sample(g, cell.ids([0]))[0].tolist()})


@BUG.xfail
def test_reported(cell):
    assert_equal(drawn(cell, on_dgl.whole(REPORTED, cell)), [0, 1, 3], "the nodes")


def test_workaround(cell):
    assert_equal(drawn(cell, dgl.remove_edges(on_dgl.whole(REPORTED, cell), cell.ids([1, 3]))), [0, 1, 3], "the nodes")
