"""`update_all` over several relations gives zeros for all of them when the first relation has no edges.

DGL skips the kernel on a graph without edges, and decides that by counting the first relation's only. When only a
later relation is empty, the CPU kernel raises instead. `apply_edges` and `edge_softmax` skip their kernels too, and
return whatever was in memory.
"""

import dgl.function as fn

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"dgl": ">=0.8"}, varies=True),
        Raises("DGLError", r"Check +notnull: (indices|W)\b", on={"dgl": ">=0.8"}, cells=["cpu"], label="later"),
    ],
    severity="high",
    workaround="Use multi_update_all.",
    apis=["dgl.DGLGraph.update_all"],
    affects=["dgl.DGLGraph.update_all", "dgl.DGLGraph.apply_edges", "dgl.ops.edge_softmax"],
    triggers=[
        Trigger(
            ["dgl.DGLGraph.update_all", "dgl.DGLGraph.apply_edges"],
            "etype is None",
            beside=["dgl.heterograph", "dgl.DGLGraph.ntypes", "dgl.DGLGraph.canonical_etypes"],
            data="built-ins run over several relations, and one has no edges",
        ),
        Trigger(
            ["dgl.ops.edge_softmax", "dgl.nn.functional.edge_softmax"],
            beside=["dgl.heterograph", "dgl.DGLGraph.ntypes", "dgl.DGLGraph.canonical_etypes"],
            data="it runs over several relations, and the first has no edges",
        ),
    ],
    requires={"dgl": ">=0.8"},
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

AA, AB = ("a", "r", "a"), ("a", "s", "b")
SUM = fn.copy_u("x", "m"), fn.sum("m", "out")


def check(graph, cell, update):
    g, graph = on_dgl.loaded(graph, cell)  # Not a block: see hetero_update_all_on_block.
    update(g)
    assert_close({kind: g.nodes[kind].data["out"] for kind in g.ntypes}, graph.reduced(sum), cell)


@BUG.xfail
def test_reported(cell):
    check(HeteroGraph({"a": 1, "b": 1}, {AA: [], AB: [(0, 0)]}), cell, lambda g: g.update_all(*SUM))


@BUG.xfail("later")
def test_later_relation_empty(cell):
    check(HeteroGraph({"a": 1, "b": 1}, {AA: [(0, 0)], AB: []}), cell, lambda g: g.update_all(*SUM))


@BUG.xfail(when=lambda graph: not graph.edges[AA])
@given_hetero_graphs(where=lambda graph: not graph.edges[AA] or all(graph.edges.values()))
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: g.update_all(*SUM))


@given_hetero_graphs()
def test_workaround(cell, graph):
    check(graph, cell, lambda g: g.multi_update_all(dict.fromkeys(graph.edges, SUM), "sum"))
