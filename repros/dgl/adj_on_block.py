"""`block.adj()` has a column for each source node, so a product with it has rows for nodes that are no destinations.

Its shape comes from `num_nodes` of the destination's type, and in a block that name finds the sources first.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#2986",
    symptoms=[WrongValue(on={"dgl": ">=1.1"})],
    workaround="Build the matrix with dgl.sparse.from_coo, and give it the shape.",
    apis=["dgl.DGLGraph.adj(eweight_name)"],
    only={"fp32": "No feature is computed.", "sampled": "It takes a block."},
    confirmed={"dgl": "1.1.3 2.3.0"},
)


def block(cell):
    return dgl.to_block(on_dgl.structure(Graph(3, [(1, 0), (2, 0)]), cell.device))


@BUG.xfail
def test_reported(cell):
    on_dgl.sparse_library()
    assert_equal(block(cell).adj().shape, [3, 1], "the shape")


def test_workaround(cell):
    g = block(cell)
    matrix = on_dgl.sparse_library().from_coo(*g.edges(), shape=(g.num_src_nodes(), g.num_dst_nodes()))
    assert_equal(matrix.to_dense(), [[0], [1], [1]], "the matrix")
