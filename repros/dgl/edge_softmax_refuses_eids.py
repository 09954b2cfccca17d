"""`edge_softmax` fails whenever it is given `eids`.

The ids are converted with the name of the graph's id type, which torch does not take for a type.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2160",
    symptoms=[Raises("ValueError", r"invalid type: 'int(32|64)'", on={"dgl": ">=0.5,<0.5.2"})],
    severity="low",
    workaround="Take the softmax on a graph of those edges alone.",
    apis=["dgl.ops.edge_softmax"],
    triggers=[Trigger(["dgl.ops.edge_softmax", "dgl.nn.functional.edge_softmax"], "given(eids)")],
    fix="dmlc/dgl#2160",
    confirmed={"dgl": "0.5.0 0.5.1"},
    clean={"dgl": "0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

REPORTED = Graph(3, [(0, 2), (1, 2), (2, 2)])


def check(graph, cell, softmax):
    """Over every other edge."""
    for g in (g for g in on_dgl.parts(graph, cell) if g.num_edges()):
        eids, ends = cell.ids(range(0, g.num_edges(), 2)), [v for _, v in on_dgl.edge_list(g)[::2]]
        assert_close(softmax(g, cell.tensor([[1]] * len(eids)), eids), [[1 / ends.count(v)] for v in ends], cell)


def on_own_graph(g, logits, eids):
    return dgl.ops.edge_softmax(dgl.graph(g.find_edges(eids), num_nodes=g.num_src_nodes()), logits)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda g, logits, eids: dgl.ops.edge_softmax(g, logits, eids=eids))


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, lambda g, logits, eids: dgl.ops.edge_softmax(g, logits, eids=eids))


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, on_own_graph)
