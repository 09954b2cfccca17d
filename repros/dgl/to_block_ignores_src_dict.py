"""`to_block` ignores `src_nodes` if it is a dict, as it has to be for several types of node.

The lines that pass the sources on lie within the branch that wraps a tensor in a dict.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    workaround="Look the sources up by block.srcdata[dgl.NID], and do not rely on the order that you gave.",
    apis=["dgl.to_block(src_nodes)"],
    only={"fp32": "No feature is computed.", "sampled": "It makes a block."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)


def block(cell):
    g = on_dgl.structure(Graph(3, [(1, 0), (2, 0)]), cell.device)
    return dgl.to_block(g, cell.ids([0]), src_nodes={"_N": cell.ids([0, 2, 1])})


@BUG.xfail
def test_reported(cell):
    assert_equal(block(cell).srcdata[dgl.NID], [0, 2, 1], "the sources")


def test_workaround(cell):
    g = block(cell)
    assert_equal(g.srcdata[dgl.NID][g.edges()[0]], [1, 2], "the sources of the edges")
