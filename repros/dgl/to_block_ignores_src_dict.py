"""`to_block` ignores `src_nodes` if it is a dict, as it has to be for several types of node.

The lines that pass the sources on lie within the branch that wraps a tensor in a dict.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    workaround="Look the sources up by block.srcdata[dgl.NID], and do not rely on the order that you gave.",
    severity="medium",
    apis=["dgl.to_block(src_nodes)"],
    triggers=[Trigger("dgl.to_block", "src_nodes != None", data="src_nodes is a dict")],
    only={
        "fp32": "No floats: it takes ids, and orders the block's nodes.",
        "sampled": "The sampler: making the block is its last step.",
    },
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(3, [(1, 0), (2, 0)])


def sources(graph):
    """The destinations, and then all other nodes from the last to the first."""
    return [*sorted(set(graph.dst)), *(node for node in graph.nodes[::-1] if node not in graph.dst)]


def block(graph, cell):
    g = on_dgl.structure(graph, cell.device)
    return dgl.to_block(g, cell.ids(sorted(set(graph.dst))), src_nodes={"_N": cell.ids(sources(graph))})


@BUG.xfail
def test_reported(cell):
    assert_equal(block(REPORTED, cell).srcdata[dgl.NID], [0, 2, 1], "the sources")


@BUG.xfail(when=lambda graph: list(dict.fromkeys(sorted(graph.dst) + graph.src)) != sources(graph))
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_equal(block(graph, cell).srcdata[dgl.NID], sources(graph), "the sources")


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: the sources are looked up in its result."""
    g = block(graph, cell)
    assert_equal(g.srcdata[dgl.NID][g.edges()[0]], graph.src, "the sources of the edges")
