"""`ToLevi` drops the last nodes of a graph if they have no edges, and leaves their features behind.

It lets `heterograph` infer the number of nodes from the edges.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=1.0"})],
    workaround="Build the Levi graph with dgl.heterograph, and give it the numbers of nodes.",
    apis=["dgl.transforms.ToLevi"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(3, [(0, 1)])


@BUG.xfail
def test_reported(cell):
    assert_equal(dgl.transforms.ToLevi()(on_dgl.whole(REPORTED, cell)).num_nodes("node"), 3, "the number of nodes")


def test_workaround(cell):
    u, v, edges = on_dgl.whole(REPORTED, cell).edges("all")
    relations = {("node", "n2e", "edge"): (u, edges), ("edge", "e2n", "node"): (edges, v)}
    assert_equal(dgl.heterograph(relations, {"node": 3, "edge": 1}).num_nodes("node"), 3, "the number of nodes")
