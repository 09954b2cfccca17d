"""A node's mailbox is not in the order of its edges, so an LSTM or a concatenation reads its neighbours in another.

The messages come in the order in which the graph happens to store its in-edges.
"""

import dgl.function as fn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#2176",
    symptoms=[WrongValue(on={"dgl": ">=0.5,<0.5.2"})],
    workaround="Send each edge's id along, and sort the mailbox by it.",
    apis=["dgl.DGLGraph.update_all"],
    affects=[
        "dgl.DGLGraph.update_all",
        "dgl.udf",
        "dgl.DGLGraph.set_n_initializer",
        "dgl.udf.EdgeBatch",
        "dgl.udf.NodeBatch",
    ],
    fix="dmlc/dgl#2176",
    requires={"dgl": ">=0.5"},  # Before, no order was promised.
    only={"fp32": "Features are only copied.", "full": "A block takes the same steps."},
    confirmed={"dgl": "0.5.0 0.5.1"},
    clean={"dgl": "0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


def check(cell, message, reduce):
    g = on_dgl.whole(Graph(3, [(2, 0), (0, 0), (1, 0)], w=[30, 10, 20]), cell)
    g.update_all(message, lambda nodes: {"out": reduce(nodes.mailbox)})
    assert_equal(g.ndata["out"][0], [30, 10, 20], "the mailbox")


@BUG.xfail
def test_reported(cell):
    check(cell, fn.copy_e("w", "m"), lambda mailbox: mailbox["m"])


def test_workaround(cell):
    check(
        cell,
        lambda edges: {"m": edges.data["w"], "id": edges.edges()[2]},
        lambda mailbox: mailbox["m"].gather(1, mailbox["id"].argsort(1)),
    )
