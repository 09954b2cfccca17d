"""`g.send`, `g.recv` and `g.register_message_func` no longer pass messages.

DGL 0.5 dropped message passing in two steps, and functions that are registered on the graph.
"""

import dgl
import dgl.function as fn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="dreamhomes/PyTorch-GNNs#2",
    mistake=True,
    symptoms=[
        Raises("DGLError", r"DGLGraph\.(send|recv|register_\w+_func) is deprecated", on={"dgl": ">=0.5"}),
        Raises(
            "AttributeError",
            r"'DGL(Hetero)?Graph' object has no attribute '(send|recv|register_\w+_func)'",
            in_own_code=True,
            on={"dgl": ">=0.5"},
        ),
    ],
    workaround="Pass both functions to `g.update_all(message, reduce)`, or to `g.send_and_recv(edges, message, "
    "reduce)`.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def graph(cell):
    g = dgl.graph(([0], [1]))
    g.ndata["x"] = cell.tensor([1, 3])
    return g


@BUG.xfail
def test_reported(cell):
    g = graph(cell)
    g.send(g.edges(), fn.copy_u("x", "m"))
    g.recv(g.nodes(), fn.sum("m", "out"))
    assert_close(g.ndata["out"], [0, 1], cell)


def test_workaround(cell):
    g = graph(cell)
    g.update_all(fn.copy_u("x", "m"), fn.sum("m", "out"))
    assert_close(g.ndata["out"], [0, 1], cell)
