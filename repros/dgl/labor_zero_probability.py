"""`LaborSampler` draws edges whose probability is 0.

A weight of 0 in `prob` gives 0/0 in the variance by which C++ scales the probabilities of that node's edges.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#5885",
    symptoms=[WrongValue(on={"dgl": ">=1.0,<1.1.2"})],
    workaround="Remove those edges from the graph.",
    apis=["dgl.dataloading.LaborSampler"],
    fix="dmlc/dgl#5885",
    only={"fp32": "No feature is computed.", "sampled": "It is the sampler."},
    confirmed={"dgl": "1.0.4 1.1.1"},
    clean={"dgl": "1.1.2 1.1.3 2.3.0"},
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
