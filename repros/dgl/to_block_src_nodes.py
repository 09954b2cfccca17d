"""`to_block` fails on a homogeneous graph when `src_nodes` is a tensor.

The tensor is converted with the name of the id type, where torch needs the dtype itself.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, on_dgl, only

BUG = Bug(
    source="dmlc/dgl#4486",
    symptoms=[Raises("TypeError", r"'dtype' must be torch\.dtype, not str", on={"dgl": ">=0.8,<0.9.1"})],
    workaround="Renumber the edges yourself, and call dgl.create_block. A dict for src_nodes is ignored in silence.",
    severity="low",
    apis=["dgl.to_block(src_nodes)"],
    triggers=[Trigger("dgl.to_block", "src_nodes != None", data="src_nodes is a tensor")],
    fix="dmlc/dgl#4487",
    only={"sampled": "The sampler: making the block is its last step."},
    confirmed={"dgl": "0.8.0.post1 0.9.0"},
    clean={"dgl": "0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def check(graph, cell):
    order = graph.nodes[::-1]
    block = dgl.to_block(on_dgl.structure(graph, cell.device), cell.ids(order), src_nodes=cell.ids(order))
    assert_equal(block.srcdata[dgl.NID], order, "the order of the sources")
    assert_equal([(order[u], order[v]) for u, v in on_dgl.edge_list(block)], graph.edges, "the list of edges")


@BUG.xfail
@only(fp32="No floats: it takes ids, and orders the block's nodes.")
def test_reported(cell):
    check(Graph(3, [(0, 2), (1, 2)]), cell)


@BUG.xfail
@only(fp32="No floats: it takes ids, and orders the block's nodes.")
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs()
def test_workaround(cell, graph):
    """The two sides are in opposite orders, which `to_block` never chooses by itself."""
    g, sources = on_dgl.whole(graph, cell), cell.ids(graph.nodes[::-1])
    place = sources.new_empty(g.num_nodes())
    place[sources] = cell.ids(graph.nodes)
    u, v = g.edges()
    block = dgl.create_block((place[u], v), len(sources), g.num_nodes())
    assert_close(dgl.ops.copy_u_sum(block, g.ndata["x"][sources]), graph.reduced(sum), cell)
