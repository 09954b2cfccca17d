"""The edge features do not have one row for each edge of the graph.

In "Got A and B", A is the number of rows and B the number of edges. Self-loops and reverse edges count.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="awslabs/dgl-lifesci#99",
    related=["maplefallfrost/GAT-Stroke#3"],
    mistake=True,
    symptoms=[Raises("DGLError", r"Expect number of features to match number of edges", on={"dgl": ""})],
    workaround="Store the features before you add edges, and let DGL extend them. In DGL-LifeSci, give the bond "
    "featurizer `self_loop=True` too.",
    causes={
        "Self-loops were added": "B - A is not the number of nodes",
        "Each edge is stored in both directions": "B is not twice A",
    },
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


@BUG.xfail
def test_reported(cell):
    g = dgl.add_reverse_edges(dgl.graph(([0], [1])))
    g.edata["w"] = cell.tensor([5])
    assert_equal(g.edata["w"], [5, 5])


def test_workaround(cell):
    g = dgl.graph(([0], [1]))
    g.edata["w"] = cell.tensor([5])
    assert_equal(dgl.add_reverse_edges(g, copy_edata=True).edata["w"], [5, 5])
