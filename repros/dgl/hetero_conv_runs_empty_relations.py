"""`HeteroGraphConv` gives other numbers where a relation has no edges, as is common in a sampled block.

It used to skip such a relation. Since DGL 0.8 its module runs too, and adds its bias and self term, or dilutes a mean.
"""

from dgl.nn.pytorch import GraphConv, HeteroGraphConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#3416",
    on_purpose=True,
    severity="medium",
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    workaround="For the old numbers, call each relation's module yourself, on the relations that have edges.",
    apis=["dgl.nn.pytorch.HeteroGraphConv"],
    requires={"dgl": ">=0.5"},
    affects=["dgl.nn.HeteroGraphConv"],
    triggers=[Trigger("dgl.nn.HeteroGraphConv", data="a relation has no edges in a graph or block", on_upgrade=True)],
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0"},
)


GRAPH = HeteroGraph({"a": 2}, {("a", "r", "a"): [(0, 1), (1, 0)], ("a", "empty", "a"): []})


def neighbour_sum():
    return GraphConv(2, 2, norm="none", weight=False, bias=False, allow_zero_in_degree=True)


@BUG.xfail
def test_reported(cell):
    conv = HeteroGraphConv({"r": neighbour_sum(), "empty": neighbour_sum()}, aggregate="mean")
    got = on_dgl.per_node(lambda g: conv(g, {"a": g.srcdata["x"]}), GRAPH, cell)
    assert_close(got, GRAPH.reduced(sum), cell)


def test_workaround(cell):
    def layer(g):
        outputs = [neighbour_sum()(g[name], g.srcdata["x"]) for name in g.etypes if g.num_edges(name)]
        return {"a": sum(outputs) / len(outputs)}

    assert_close(on_dgl.per_node(layer, GRAPH, cell), GRAPH.reduced(sum), cell)
