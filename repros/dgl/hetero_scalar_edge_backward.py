"""Backward through `update_all` over several relations fails when each edge's feature is a scalar.

To give the gradient a second dimension, DGL unsqueezes the wrong operand, which is None.
"""

import dgl.function as fn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#4817",
    symptoms=[
        Raises(
            "TypeError",
            r"unsqueeze\(\).*must be Tensor, not NoneType",
            through=["_gsddmm_hetero"],
            on={"dgl": ">=0.8,<1.0"},
        )
    ],
    severity="low",
    workaround="Use multi_update_all.",
    apis=["dgl.DGLGraph.update_all", "dgl.function.copy_e"],
    affects=["dgl.DGLGraph.update_all", "dgl.function.copy_e", "dgl.DGLGraph.apply_edges", "dgl.ops.edge_softmax"],
    triggers=[
        Trigger(
            ["dgl.function.copy_e", "dgl.function.u_mul_e"],
            beside=["dgl.heterograph", "dgl.DGLGraph.ntypes", "dgl.DGLGraph.canonical_etypes"],
            data="update_all runs over several relations, and each edge's feature is a scalar with a gradient",
        )
    ],
    fix="dmlc/dgl#4944",
    requires={"dgl": ">=0.8"},
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1"},
    clean={"dgl": "1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

REPORTED = HeteroGraph({"n": 3}, {("n", "interacts", "n"): [(0, 1), (1, 2)], ("n", "treats", "n"): [(1, 2)]})
SUM = fn.copy_e("w", "m"), fn.sum("m", "out")


def check(graph, cell, update):
    g, _ = on_dgl.loaded(graph, cell)  # Not a block: see hetero_update_all_on_block.
    w = {key: g.edges[key].data["w"].requires_grad_() for key in g.canonical_etypes}
    update(g)
    sum(g.dstnodes[kind].data["out"].sum() for kind in {key[2] for key in w}).backward()
    assert_close([w[key].grad for key in w], [[1] * len(w[key]) for key in w], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda g: g.update_all(*SUM))


@BUG.xfail
@given_hetero_graphs(REPORTED, where=lambda graph: all(graph.edges.values()))
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: g.update_all(*SUM))


@given_hetero_graphs(REPORTED, where=lambda graph: all(graph.edges.values()))
def test_workaround(cell, graph):
    check(graph, cell, lambda g: g.multi_update_all(dict.fromkeys(graph.edges, SUM), "sum"))
