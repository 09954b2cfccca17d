"""With a fan-out of -1, `LaborSampler` loses edges at random where a node has more in-edges than the graph has nodes.

It takes -1 for a fan-out that no node of a simple graph can exceed, and parallel edges do.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=1.1.2"})],
    workaround="Give the largest in-degree as the fan-out.",
    apis=["dgl.dataloading.LaborSampler"],
    only={"fp32": "No feature is computed.", "sampled": "It is the sampler."},
    requires={"dgl": ">=1.1.2"},  # See labor_unsampled_relation.
    confirmed={"dgl": "1.1.2 1.1.3 2.3.0"},
)


def counts(cell, fanout):
    g, sampler = on_dgl.structure(Graph(2, [(1, 0)] * 8), cell.device), dgl.dataloading.LaborSampler([fanout])
    return sorted({sampler.sample(g, cell.ids([0]))[2][0].num_edges() for _ in range(32)})


@BUG.xfail
def test_reported(cell):
    assert_equal(counts(cell, -1), [8], "the set of edge counts")


def test_workaround(cell):
    assert_equal(counts(cell, 8), [8], "the set of edge counts")
