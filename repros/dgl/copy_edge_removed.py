"""`fn.copy_edge`, `fn.copy_src` and `fn.src_mul_edge` do not exist.

DGL 1.0 removed these older names of its message functions.
"""

import dgl
import dgl.function as fn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="awslabs/dgl-lifesci#208",
    mistake=True,
    symptoms=[
        Raises(
            ["AttributeError", "ImportError"],
            r"'dgl\.function' has no attribute '(copy_edge|copy_src|src_mul_edge)'"
            r"|import name '(copy_edge|copy_src|src_mul_edge)' from 'dgl",
            in_own_code=True,
            on={"dgl": ">=1.0"},
        )
    ],
    workaround="Write `fn.copy_e`, `fn.copy_u` and `fn.u_mul_e`, with the arguments by position. If another package "
    "makes the call, upgrade it, or install DGL 0.9.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.6.0 0.9.0"},
)


def summed(message, cell):
    g = dgl.graph(([0], [1]))
    g.edata["w"] = cell.tensor([5])
    g.update_all(message("w", "m"), fn.sum("m", "out"))
    return g.ndata["out"]


@BUG.xfail
def test_reported(cell):
    assert_close(summed(fn.copy_edge, cell), [0, 5], cell)


def test_workaround(cell):
    assert_close(summed(fn.copy_e, cell), [0, 5], cell)
