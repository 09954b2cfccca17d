"""A node's mailbox is not in the order of its edges, so an LSTM or a concatenation reads its neighbours in another.

The messages come in the order in which the graph happens to store its in-edges.
"""

import dgl.function as fn
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2176",
    symptoms=[WrongValue(on={"dgl": ">=0.5,<0.5.2"})],
    severity="medium",
    workaround="Store each edge's number in a field, send that along, and sort the mailbox by it.",
    apis=["dgl.DGLGraph.update_all"],
    affects=[
        "dgl.DGLGraph.update_all",
        "dgl.udf",
        "dgl.DGLGraph.set_n_initializer",
        "dgl.udf.EdgeBatch",
        "dgl.udf.NodeBatch",
    ],
    triggers=[
        Trigger("dgl.udf.NodeBatch.mailbox", data="the reducer depends on the order of the messages, as an LSTM does")
    ],
    fix="dmlc/dgl#2176",
    requires={"dgl": ">=0.5"},  # Before, no order was promised.
    confirmed={"dgl": "0.5.0 0.5.1"},
    clean={"dgl": "0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

REPORTED = Graph(3, [(2, 0), (0, 0), (1, 0), (2, 1), (0, 1)], w=[30, 10, 20, 50, 40])


def check(graph, cell, message, reduce):
    width = max(graph.in_degrees)

    def padded(nodes):
        rows = reduce(nodes.mailbox)
        return {"out": torch.nn.functional.pad(rows, (0, width - rows.shape[1]))}

    for g in (g for g in on_dgl.parts(graph, cell) if g.num_edges()):
        g.edata["id"] = cell.ids(range(g.num_edges()))
        g.update_all(message, padded)
        sent = list(zip(on_dgl.edge_list(g), g.edata["w"].tolist()))
        inboxes = [[w for (_, v), w in sent if v == node] for node in range(g.num_dst_nodes())]
        assert_equal(g.dstdata["out"], [(inbox + [0] * width)[:width] for inbox in inboxes], "the mailboxes")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, fn.copy_e("w", "m"), lambda mailbox: mailbox["m"])


@BUG.xfail(when=lambda graph: max(graph.in_degrees) > 1)
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, fn.copy_e("w", "m"), lambda mailbox: mailbox["m"])


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(
        graph,
        cell,
        lambda edges: {"m": edges.data["w"], "id": edges.data["id"]},
        lambda mailbox: mailbox["m"].gather(1, mailbox["id"].argsort(1)),
    )
