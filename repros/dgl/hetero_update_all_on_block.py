"""`update_all` over several relations fails on a block, though it works on the whole graph.

A block has each node type twice, and `get_ntype_id` always finds the source's, so the result goes to the wrong side.
It may fail even sooner: on a type with no destination in the batch, or by indexing the relations with a type's id.
The last function of `multi_update_all` is applied to the sources for the same reason.
"""

import dgl.function as fn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2986",
    symptoms=[
        Raises("DGLError", r"Expected data to have \d+ rows, got 0", on={"dgl": ">=0.8"}, cells=["sampled"]),
        Raises("IndexError", r"tuple index out of range", on={"dgl": ">=0.8"}, cells=["sampled"]),
        Raises("DGLError", r"Check +notnull", on={"dgl": ">=0.8"}, cells=["cpu-sampled"]),
        Raises("DGLError", r"Check +notnull: O\b", on={"dgl": ">=0.8"}, cells=["cpu"], label="no nodes"),
        Raises("KeyError", r"'out'", on={"dgl": ">=0.6"}, cells=["sampled"], label="applied"),
    ],
    severity="low",
    workaround="Use multi_update_all.",
    apis=["dgl.DGLGraph.update_all", "dgl.DGLGraph.get_ntype_id"],
    affects=[
        "dgl.DGLGraph.update_all",
        "dgl.DGLGraph.get_ntype_id",
        "dgl.DGLGraph.apply_edges",
        "dgl.DGLGraph.multi_update_all",
        "dgl.ops.edge_softmax",
    ],
    triggers=[
        Trigger(
            "dgl.DGLGraph.update_all",
            "etype is None",
            beside=["dgl.heterograph", "dgl.DGLGraph.ntypes", "dgl.DGLGraph.canonical_etypes"],
            data="the graph is a block with several relations",
        ),
        Trigger(
            "dgl.DGLGraph.multi_update_all", "apply_node_func is not None", data="the graph is a block", label="applied"
        ),
    ],
    requires={"dgl": ">=0.8"},
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

AA, AB = ("a", "r", "a"), ("a", "s", "b")
SUM = fn.copy_u("x", "m"), fn.sum("m", "out")


def check(graph, cell, update):
    def layer(g):
        update(g)
        return {kind: g.dstnodes[kind].data["out"] for _, _, kind in g.canonical_etypes}

    assert_close(on_dgl.per_node(layer, graph, cell), graph.reduced(sum), cell)


@BUG.xfail
def test_reported(cell):
    check(HeteroGraph({"a": 2, "b": 2}, {AA: [(0, 1)], AB: [(0, 0), (1, 1)]}), cell, lambda g: g.update_all(*SUM))


@BUG.xfail
@given_hetero_graphs(where=lambda graph: all(graph.edges.values()))  # See hetero_first_relation_empty.
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: g.update_all(*SUM))


@BUG.xfail("no nodes")
def test_type_without_nodes(cell):
    g, _ = on_dgl.loaded(HeteroGraph({"a": 1, "b": 0}, {AA: [(0, 0)], AB: []}), cell)
    g.ndata["x"] = {"a": cell.tensor([[3]]), "b": cell.tensor([[0]])[:0]}
    g.update_all(*SUM)
    assert_close(g.nodes["a"].data["out"], [[3]], cell)


@BUG.xfail("applied")
def test_apply_node_func(cell):
    def update(g):
        g.multi_update_all(dict.fromkeys([AA, AB], SUM), "sum", lambda nodes: {"out": nodes.data["out"]})

    check(HeteroGraph({"a": 2, "b": 2}, {AA: [(0, 1)], AB: [(0, 0), (1, 1)]}), cell, update)


@given_hetero_graphs()
def test_workaround(cell, graph):
    check(graph, cell, lambda g: g.multi_update_all(dict.fromkeys(graph.edges, SUM), "sum"))
