"""Under CUDA autocast, backward through `u_dot_v` fails on a missing tensor.

DGL's `custom_fwd(cast_inputs=float16)` casts the operands inside `Function.forward`. The copies do not require grad,
so DGL does not save them, and backward finds None. Mismatched dtypes, which the thread suspects, are not the cause.
"""

import dgl.function as fn
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, on_dgl
from gnnrepro.harness.emulation import cuda_autocast

BUG = Bug(
    source='DGL forum, "Mixed precision training on heterogenous graph"',
    symptoms=[
        Raises(
            "AttributeError",
            r"'NoneType' object has no attribute 'dtype'",
            through=["backward"],
            on={"dgl": ">=0.7.2,<1.0"},
            cells=["amp"],
        )
    ],
    workaround="Gather both ends, each from its own node type's tensor, and multiply: (h[a][u] * h[b][v]).sum(1).",
    severity="low",
    apis=["dgl.function.u_dot_v", "dgl.DGLGraph.apply_edges", "torch.cuda.amp.GradScaler"],
    triggers=[
        Trigger(
            "dgl.function.u_dot_v",
        )
    ],
    fix="DGL 1.0.0; probably dmlc/dgl#4648",
    emulated={"cpu-amp": "DGL's CUDA autocast path runs on the CPU, with a copy in place of the cast"},
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

TREATS = ("drug", "treats", "disease")
REPORTED = HeteroGraph({"drug": 3, "disease": 3}, {("drug", "interacts", "drug"): [(0, 1), (1, 2)], TREATS: [(1, 2)]})
A_TO_B = ("a", "s", "b")


def built_in(g, relation):
    g.apply_edges(fn.u_dot_v("x", "x", "score"), etype=relation)
    return g.edges[relation].data["score"][:, 0]


def gathered(g, relation):
    u, v = g.edges(etype=relation)
    return (g.srcnodes[relation[0]].data["x"][u] * g.dstnodes[relation[2]].data["x"][v]).sum(1)


def scores_and_gradient(score, graph, relation, cell):
    x = {kind: cell.tensor(rows, requires_grad=True) for kind, rows in graph.x.items()}
    scaler = torch.cuda.amp.GradScaler(init_scale=8, enabled=(cell.device, cell.precision) == ("cuda", "amp"))
    with cuda_autocast(cell):
        scores = on_dgl.per_edge(lambda g: {relation: score(g, relation)}, graph, cell, x)[relation]
    with cell.autocast(enabled=False):
        scaler.scale(scores.sum()).backward()
    return scores, x[relation[0]].grad / scaler.get_scale()


def by_hand(graph, relation):
    sources, destinations, edges = graph.x[relation[0]], graph.x[relation[2]], graph.edges[relation]
    scores = [sum(a * b for a, b in zip(sources[u], destinations[v])) for u, v in edges]
    gradient = [
        [sum(destinations[v][k] for u, v in edges if u == node) for k in (0, 1)] for node in range(len(sources))
    ]
    return scores, gradient


@BUG.xfail
def test_reported(cell):
    assert_close(scores_and_gradient(built_in, REPORTED, TREATS, cell), by_hand(REPORTED, TREATS), cell)


@BUG.xfail
@given_hetero_graphs(where=lambda graph: graph.edges[A_TO_B])
def test_any_graph(cell, graph):
    assert_close(scores_and_gradient(built_in, graph, A_TO_B, cell), by_hand(graph, A_TO_B), cell)


@given_hetero_graphs(where=lambda graph: graph.edges[A_TO_B])
def test_workaround(cell, graph):
    assert_close(scores_and_gradient(gathered, graph, A_TO_B, cell), by_hand(graph, A_TO_B), cell)
