"""`edge_softmax` over several relations fails when each edge's logit is a scalar.

To remove the dimension that it added for the kernel, DGL squeezes a variable that is None or undefined.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#4336",
    symptoms=[
        Raises("TypeError", r"squeeze\(\).*NoneType", on={"dgl": ">=0.8,<0.9.1"}),
        Raises("NameError", r"name 'v' is not defined", on={"dgl": ">=0.8,<0.9.1"}),
    ],
    severity="low",
    workaround="Give the logits a second dimension.",
    apis=["dgl.ops.edge_softmax"],
    affects=["dgl.ops.edge_softmax", "dgl.DGLGraph.apply_edges", "dgl.DGLGraph.update_all"],
    triggers=[
        Trigger(
            ["dgl.ops.edge_softmax", "dgl.nn.functional.edge_softmax"],
            data="the graph has several relations, and each logit is a scalar",
        )
    ],
    fix="dmlc/dgl#4336",
    requires={"dgl": ">=0.8"},
    confirmed={"dgl": "0.8.0.post1 0.9.0"},
    clean={"dgl": "0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

REPORTED = HeteroGraph({"a": 2, "b": 2}, {("a", "s", "b"): [(0, 0), (1, 0)], ("b", "t", "b"): [(0, 0), (1, 0)]})


def check(graph, cell, shape):
    g, graph = on_dgl.loaded(graph, cell)  # Not a block: see edge_softmax_hetero_block.
    logits = {key: 0 * g.edges[key].data["w"].view(-1, *shape) for key in graph.edges}
    got = {key: weights.flatten() for key, weights in dgl.ops.edge_softmax(g, logits).items()}
    ends = [(key[2], v) for key in graph.edges for v in graph.dst[key]]
    right = {key: [1 / ends.count((key[2], v)) for v in graph.dst[key]] for key in graph.edges}
    assert_close(got, right, cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, shape=[])


def stays_in_bounds(graph):
    """DGL 0.9.1 indexes the logits by destination; see hetero_scalar_wrong_operand."""
    return all(len(edges) >= graph.num_nodes[key[2]] for key, edges in graph.edges.items())


@BUG.xfail
@given_hetero_graphs(REPORTED, where=stays_in_bounds)
def test_any_graph(cell, graph):
    check(graph, cell, shape=[])


@given_hetero_graphs(REPORTED, where=lambda graph: all(graph.edges.values()))
def test_workaround(cell, graph):
    check(graph, cell, shape=[1])
