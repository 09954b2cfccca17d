"""The features do not have one row for each node of the graph.

In "Got A and B", A is the number of rows and B the number of nodes. `dgl.graph` counts nodes up to the largest id in an
edge.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#6340",
    related=["xzenglab/TAGPPI#2", "dglai/WWW20-Hands-on-Tutorial#7"],
    mistake=True,
    symptoms=[Raises("DGLError", r"Expect number of features to match number of nodes", on={"dgl": ""})],
    workaround="Pass `num_nodes=len(features)` to `dgl.graph`, with ids that run from 0.",
    causes={
        "The last nodes have no edges": "the graph was made with `num_nodes=`",
        "The ids start at 1, or are raw keys": "`g.num_nodes() == len(features)`",
        "A block gets the features of the whole graph, or of another layer": "`len(h) == block.num_src_nodes()`",
        "The heads of an attention layer were folded into the rows": "its output goes through `flatten(1)`",
    },
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def stored(cell, **options):
    g = dgl.graph(([0], [1]), **options)
    g.ndata["x"] = cell.tensor([1, 2, 3])
    return g.ndata["x"]


@BUG.xfail
def test_reported(cell):
    assert_equal(stored(cell), [1, 2, 3])


def test_workaround(cell):
    assert_equal(stored(cell, num_nodes=3), [1, 2, 3])
