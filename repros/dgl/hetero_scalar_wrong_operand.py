"""Over several relations, `apply_edges` with `u_sub_v` and its like reads the wrong operand when features are scalars.

To give the right operand a second dimension, DGL unsqueezes the left one. The result also has a dimension too many,
so backward through `edge_softmax` fails.
"""

import dgl.function as fn

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, meets, on_dgl

BUG = Bug(
    source="dmlc/dgl#4944",
    symptoms=[
        WrongValue(on={"dgl": "==0.9.1"}),
        Raises("RuntimeError", r"EdgeSoftmax_heteroBackward returned an invalid gradient", on={"dgl": "==0.9.1"}),
    ],
    severity="medium",
    workaround="Give the features a second dimension.",
    apis=["dgl.DGLGraph.apply_edges"],
    affects=["dgl.DGLGraph.apply_edges", "dgl.ops.edge_softmax", "dgl.DGLGraph.update_all"],
    triggers=[
        Trigger(
            ["dgl.function.u_add_v", "dgl.function.u_sub_v", "dgl.function.u_mul_v", "dgl.function.u_div_v"],
            beside=["dgl.heterograph", "dgl.DGLGraph.ntypes", "dgl.DGLGraph.canonical_etypes"],
            data="apply_edges runs over several relations, and each feature is a scalar",
        )
    ],
    fix="dmlc/dgl#4944",
    requires={"dgl": ">=0.8"},
    confirmed={"dgl": "0.9.1"},
    clean={"dgl": "1.0.4 1.1.3 2.3.0"},
)

REPORTED = HeteroGraph(
    {"a": 2, "b": 2}, {("a", "s", "b"): [(0, 1)], ("b", "u", "a"): [(0, 1)]}, x={"a": [[1], [2]], "b": [[10], [20]]}
)


def check(graph, cell, shape):
    g, graph = on_dgl.loaded(graph, cell)
    x = {kind: [row[0] for row in rows] for kind, rows in graph.x.items()}
    g.ndata["x"] = {kind: cell.tensor(values).view(shape) for kind, values in x.items()}
    g.apply_edges(fn.u_sub_v("x", "x", "out"))
    right = {key: [x[key[0]][u] - x[key[2]][v] for u, v in edges] for key, edges in graph.edges.items()}
    assert_close({key: g.edata["out"][key].flatten() for key in g.canonical_etypes}, right, cell)


def stays_in_bounds(graph):
    """The wrong operand has a row for each source, and is indexed by destination."""
    return all(graph.edges.values()) and graph.num_nodes["a"] == graph.num_nodes["b"]


@BUG.xfail
@meets("edge_softmax_hetero")  # Up to 0.9.0, the same function fails a few lines later.
def test_reported(cell):
    check(REPORTED, cell, [-1])


@BUG.xfail(when=lambda graph: graph.x["a"] != graph.x["b"])
@meets("edge_softmax_hetero")
@given_hetero_graphs(REPORTED, where=stays_in_bounds)
def test_any_graph(cell, graph):
    check(graph, cell, [-1])


@given_hetero_graphs(REPORTED, where=lambda graph: all(graph.edges.values()))  # See hetero_first_relation_empty.
def test_workaround(cell, graph):
    check(graph, cell, [-1, 1])
