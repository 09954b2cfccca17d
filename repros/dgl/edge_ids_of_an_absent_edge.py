"""`edge_ids` fails for a pair of nodes that no edge joins.

Edges are directed. With several such pairs, DGL fails while it words its own error.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#7434",
    mistake=True,
    symptoms=[
        Raises("DGLError", r"\(-?\d+, -?\d+\) does not form a valid edge", on={"dgl": ""}),
        Raises(
            ["ValueError", "RuntimeError"],
            r"only one element tensors can be converted to Python scalars"
            r"|a Tensor with \d+ elements cannot be converted to Scalar",
            through=["edge_ids"],
            on={"dgl": ""},
        ),
    ],
    workaround="Keep the pairs for which `g.has_edges_between(u, v)` is true, or pass `return_uv=True`.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


@BUG.xfail
def test_reported(cell):
    assert_equal(dgl.graph(([0], [1])).edge_ids([0, 1], [1, 0]), [0])


def test_workaround(cell):
    assert_equal(dgl.graph(([0], [1])).edge_ids([0, 1], [1, 0], return_uv=True)[2], [0])
