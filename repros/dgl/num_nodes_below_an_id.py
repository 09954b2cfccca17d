"""A graph is given fewer nodes than its edges name.

Ids run from 0, so the largest has to be below the number of nodes, in each type by itself.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#1072",
    mistake=True,
    symptoms=[
        Raises(
            "DGLError",
            r"The num_nodes argument must be larger than the max ID"
            r"|The given number of nodes of node type \S+ must be larger than",
            on={"dgl": ""},
        )
    ],
    workaround="Number the nodes of each type from 0, as `unique(return_inverse=True)` does.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)

FROM_ONE = [[1, 2], [2, 1]]


def degrees(edges):
    return dgl.graph(tuple(edges), num_nodes=2).in_degrees()


@BUG.xfail
def test_reported(cell):
    assert_equal(degrees(cell.ids(FROM_ONE)), [1, 1])


def test_workaround(cell):
    assert_equal(degrees(cell.ids(FROM_ONE).unique(return_inverse=True)[1]), [1, 1])
