"""`edge_softmax` over several relations can kill the process where there are more types of node than relations.

The kernel for edges reads its dtype from the list of outputs, one for each relation, at the id of a node type.
A block has each type twice. What lies beyond the list decides between a crash and an error.
"""

import dgl

from gnnrepro import Bug, Crashes, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#4336"],
    symptoms=[
        Crashes(on={"dgl": ">=0.8"}, cells=["cpu"]),
        Raises("UnicodeDecodeError", r"can't decode byte", on={"dgl": ">=0.8"}),
        Raises("DGLError", r"\(out\[rhs_eid\[0\]\]->dtype\)|Feature data (must|can only) be", on={"dgl": ">=0.8"}),
    ],
    workaround="Take the softmax on dgl.to_homogeneous(block), with the relations' logits concatenated.",
    apis=["dgl.ops.edge_softmax"],
    only={"fp32": "Precision plays no part.", "sampled": "It takes a block."},
    requires={"dgl": ">=0.8"},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

RELATIONS = [("a", "s", "b"), ("b", "t", "b")]


def block(cell, more_types=2000):
    ends = cell.ids([0, 1]), cell.ids([0, 0])
    # So many types take the read far beyond the list, where no other tensor happens to lie.
    unused = {f"c{place}": 1 for place in range(more_types)}
    return dgl.create_block(dict.fromkeys(RELATIONS, ends), {"a": 2, "b": 2, **unused}, {"b": 1})


@BUG.xfail
def test_reported(cell):
    weights = dgl.ops.edge_softmax(block(cell), {key: cell.tensor([[0], [0]]) for key in RELATIONS})
    assert_close(weights, dict.fromkeys(RELATIONS, ([0.25], [0.25])), cell)


def test_workaround(cell):
    g = dgl.to_homogeneous(dgl.block_to_graph(block(cell, 0)))
    assert_close(dgl.ops.edge_softmax(g, cell.tensor([[0]] * 4)), [[0.25]] * 4, cell)
