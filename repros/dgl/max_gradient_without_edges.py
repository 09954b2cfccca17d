"""On a graph or block without edges, `max` over neighbours gives node 0 the gradient of every output, in silence.

The outputs are constant zeros, but each names node 0 as its winner. `GINConv` and `SAGEConv` with "pool" inherit this.
`max_backward_without_edges` is the same for edge features, where it raises.
"""

import dgl.function as fn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.6"})],
    severity="medium",
    workaround="Multiply the result by whether each node has an in-edge.",
    apis=["dgl.function.max"],
    affects=["dgl.function.max", "dgl.nn.pytorch.GINConv"],
    triggers=[
        Trigger(["dgl.function.max", "dgl.function.min"], data="a graph or block has no edges"),
        Trigger("dgl.nn.GINConv", "aggregator_type == 'max'", data="a graph or block has no edges"),
    ],
    requires={"dgl": ">=0.6"},  # DGL 0.5 skips message passing where there is no edge.
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(3, [])


def check(graph, cell, masked):
    def layer(g):
        g.update_all(fn.copy_u("x", "m"), fn.max("m", "out"))
        return g.dstdata["out"] * (g.in_degrees()[:, None] > 0 if masked else 1)

    x = cell.tensor([[node + 1] for node in graph.nodes], requires_grad=True)  # The last source wins.
    on_dgl.per_node(layer, graph, cell, x=x).sum().backward()
    winners = list({v: u for u, v in sorted(graph.edges)}.values())
    assert_close(x.grad, [[winners.count(node)] for node in graph.nodes], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, masked=False)


@BUG.xfail(when=lambda graph: graph.in_degrees.count(0) >= max(1, graph.num_nodes // 2))  # Enough to fill a batch.
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, masked=False)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, masked=True)
