"""`GATConv` with a residual fails on a relation that has no destination nodes, as a batch often has.

The residual is viewed as [0, -1, out_feats], and torch cannot infer -1 from no elements.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_equal, given_hetero_graphs, meets, on_dgl

BUG = Bug(
    source="dmlc/dgl#7893",
    symptoms=[Raises("RuntimeError", r"cannot reshape tensor of 0 elements", on={"dgl": ">=0.6,<0.6.1 || >=0.7"})],
    severity="low",
    workaround="Leave out the layer's residual, and add your own with an explicit shape.",
    apis=["dgl.nn.GATConv(allow_zero_in_degree)"],
    triggers=[
        Trigger("dgl.nn.GATConv", "residual == True", data="a relation has no destination nodes, as in many a batch")
    ],
    fix="dmlc/dgl#7894, in no release",
    requires={"dgl": ">=0.6"},  # DGL 0.5 skips message passing where there is no edge.
    confirmed={"dgl": "0.6.0 0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
    clean={"dgl": "0.6.1"},
)

AB = ("a", "s", "b")
REPORTED = HeteroGraph({"a": 2, "b": 0}, {AB: []})


def check(graph, cell, residual):
    conv = cell.place(dgl.nn.GATConv((2, 2), 1, num_heads=2, residual=residual, allow_zero_in_degree=True))

    def layer(g):
        src, dst = g.srcnodes["a"].data["x"], g.dstnodes["b"].data["x"].view(g.num_dst_nodes("b"), 2)
        out = conv(g[AB], (src, dst))
        return {"b": out if residual else out + dst.view(len(dst), 2, 1)}

    assert_equal(on_dgl.per_node(layer, graph, cell)["b"].shape, [graph.num_nodes["b"], 2, 1], "the shape")


@BUG.xfail
@meets("gat_under_cpu_autocast")
def test_reported(cell):
    check(REPORTED, cell, residual=True)


@BUG.xfail
@meets("gat_under_cpu_autocast")
@given_hetero_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell, residual=True)


@meets("gat_under_cpu_autocast")
@given_hetero_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, residual=False)
