"""The transforms `GDC`, `PPR` and `HeatKernel` fail on a dtype mismatch unless the edge weights are float32.

They assign the weights to a dense matrix, which they always make in float32.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"Index put requires the source and destination dtypes match, got Float for the destination",
            on={"dgl": ">=0.8"},
            cells=["fp16", "bf16"],
        )
    ],
    severity="low",
    workaround="Cast the weights to float32 for the transform.",
    apis=["dgl.transforms.GDC"],
    affects=["dgl.transforms.GDC", "dgl.transforms.HeatKernel", "dgl.transforms.PPR"],
    triggers=[
        Trigger(
            ["dgl.transforms.GDC", "dgl.transforms.HeatKernel", "dgl.transforms.PPR"],
            data="the edge weights are not float32",
        )
    ],
    confirmed={"dgl": "0.9.0 0.9.1 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0)], w=[1, 2])


def check(graph, cell, cast):
    """One step of diffusion gives the weights back, and keeps those of 0.5 or more."""
    g, graph = on_dgl.loaded(graph, cell)
    g.edata["w"] = cast(g.edata["w"])
    out = dgl.transforms.GDC([0, 1], "w", eps=0.5)(g)
    right = {edge: w for edge, w in zip(graph.edges, graph.w) if w >= 0.5}
    assert_close(dict(zip(on_dgl.edge_list(out), out.edata["w"].tolist())), right, cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda w: w)


@given_graphs(REPORTED, where=lambda graph: len(set(graph.edges)) == len(graph.edges))  # See diffusion_parallel_edges.
def test_workaround(cell, graph):
    check(graph, cell, lambda w: w.float())
