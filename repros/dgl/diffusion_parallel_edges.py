"""The transforms `GDC`, `PPR` and `HeatKernel` keep the weight of only one of several parallel edges.

They assign the weights to a dense matrix, where they should add them up.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    severity="medium",
    workaround='Merge parallel edges first, with to_simple(g, copy_edata=True, aggregator="sum"). It takes a graph '
    "on a CPU with no integer edge field, so drop the ids that a sampler left.",
    apis=["dgl.transforms.GDC"],
    affects=["dgl.transforms.GDC", "dgl.transforms.HeatKernel", "dgl.transforms.PPR"],
    triggers=[
        Trigger(
            ["dgl.transforms.GDC", "dgl.transforms.HeatKernel", "dgl.transforms.PPR"],
            data="the graph has parallel edges",
        )
    ],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (0, 1)], w=[1, 2])


def check(graph, cell, prepare=lambda g: g):
    """One step of diffusion gives the weights back, and keeps those of 0.5 or more."""
    g, graph = on_dgl.loaded(graph, cell)
    out = dgl.transforms.GDC([0, 1], "w", eps=0.5)(prepare(g))
    totals = {edge: sum(w for other, w in zip(graph.edges, graph.w) if other == edge) for edge in graph.edges}
    right = {edge: total for edge, total in totals.items() if total >= 0.5}
    assert_close(dict(zip(on_dgl.edge_list(out), out.edata["w"].tolist())), right, cell)


def merged(g):
    g.edata["w"] = g.edata["w"].float()
    g.edata.pop(dgl.EID, None)  # Ids cannot be added up.
    return dgl.to_simple(g.cpu(), copy_edata=True, aggregator="sum").to(g.device)


@BUG.xfail
@meets("diffusion_float32_matrix")
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: len(set(graph.edges)) < len(graph.edges))
@meets("diffusion_float32_matrix")
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, merged)
