"""On a graph that is held as CSR or CSC, the edges of `g["a", :, "b"]` get each other's features.

The joined relation takes its edges in the order of storage, and their features in the order of their ids. A
loader's subgraph has its edges in the order of CSR already.
"""

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_equal, given_inputs, on_dgl, strategies

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.5"}, cells=["full"]), WrongValue(on={"dgl": ">=0.5"}, label="csc")],
    workaround='Slice g.formats("coo").',
    severity="medium",
    apis=["dgl.DGLGraph.formats"],
    affects=["dgl.DGLGraph.formats", "dgl.merge", "dgl.to_block", "dgl.to_simple"],
    triggers=[
        Trigger("dgl.DGLGraph.formats", data="COO is left out, and several relations are then joined with a slice")
    ],
    confirmed={
        "dgl": "0.5.0 0.5.1 0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"
    },
)

AS, AT = ("a", "s", "b"), ("a", "t", "b")
REPORTED = HeteroGraph({"a": 3, "b": 1}, {AS: [(1, 0), (0, 0)], AT: [(2, 0)]}, w={AS: [20, 10], AT: [30]})
TWO_RELATIONS = (
    strategies.graphs()
    .filter(lambda graph: graph.edges)
    .map(lambda graph: HeteroGraph(dict.fromkeys("ab", graph.num_nodes), {AS: graph.edges[::2], AT: graph.edges[1::2]}))
)


def check(graph, cell, form):
    g, graph = on_dgl.loaded(graph, cell)
    joined = g.formats(form)["a", :, "b"]
    found = sorted(zip(on_dgl.edge_list(joined), joined.edata["w"].tolist()))
    right = sorted(pair for key in (AS, AT) for pair in zip(graph.edges[key], graph.w[key]))
    assert_equal([w for _, w in found], [w for _, w in right], "the weights")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, "csr")


@BUG.xfail(when=lambda graph: any(sources != sorted(sources) for sources in graph.src.values()))
@given_inputs(TWO_RELATIONS, REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell, "csr")


@BUG.xfail("csc")
def test_held_as_csc(cell):
    check(HeteroGraph({"a": 2, "b": 2}, {AS: [(0, 1), (1, 0), (0, 0), (1, 1)], AT: [(0, 0)]}), cell, "csc")


@given_inputs(TWO_RELATIONS, REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, "coo")
