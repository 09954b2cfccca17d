"""On a CPU, `edge_softmax` refuses logits that are transposed, as they are when heads come first.

The kernel's output is made with `zeros_like`, which copies the strides, and DGL writes to contiguous tensors only.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("AssertionError", r"Cannot convert non-contiguous tensors", on={"dgl": ">=0.8.2"}, cells=["cpu"])],
    severity="low",
    workaround="Call .contiguous() on the logits.",
    apis=["dgl.ops.edge_softmax"],
    triggers=[
        Trigger(
            ["dgl.ops.edge_softmax", "dgl.nn.functional.edge_softmax"], data="the logits are transposed or permuted"
        )
    ],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.6.0"},
)

REPORTED = Graph(2, [(0, 0), (1, 0)])


def check(graph, cell, prepare=lambda logits: logits):
    def layer(g):
        by_head = cell.tensor([[head] * g.num_edges() for head in (1, 2, 3)])
        return dgl.ops.edge_softmax(g, prepare(by_head.t()))

    assert_close(on_dgl.per_edge(layer, graph, cell), [[1 / graph.in_degrees[v]] * 3 for v in graph.dst], cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: len(graph.edges) > 1)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, lambda logits: logits.contiguous())
