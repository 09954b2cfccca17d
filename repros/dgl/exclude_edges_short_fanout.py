"""`sample_neighbors` with `exclude_edges` gives fewer edges than the fanout, though enough are eligible.

It samples from all edges first, and removes the excluded ones afterwards.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#4778",
    symptoms=[WrongValue(on={"dgl": ">=0.7"})],
    severity="medium",
    workaround="Sample from rest = dgl.remove_edges(g, excluded, store_ids=True). That numbers the edges anew, so look "
    "the sampled ids up in rest.edata[dgl.EID].",
    apis=["dgl.sampling.sample_neighbors(exclude_edges)"],
    triggers=[
        Trigger(
            "dgl.sampling.sample_neighbors",
            "exclude_edges is not None and fanout != -1",
            data="an excluded edge leads to a seed with more in-edges than the fan-out",
        )
    ],
    only={
        "fp32": "No floats: it picks the ids of edges.",
        "sampled": "The sampler: it is the one that drops the edges.",
    },
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

REPORTED = Graph(3, [(1, 0), (2, 0)])


def excluding(g, seeds):
    return dgl.sampling.sample_neighbors(g, seeds, 1, exclude_edges=seeds.new_tensor([0])).edata[dgl.EID]


def from_the_rest(g, seeds):
    rest = dgl.remove_edges(g, [0], store_ids=True)
    return rest.edata[dgl.EID][dgl.sampling.sample_neighbors(rest, seeds, 1).edata[dgl.EID]]


def check(graph, cell, sample):
    """Edge 0 is excluded, and its destination is the seed."""
    g, seeds = on_dgl.structure(graph, cell.device), cell.ids(graph.dst[:1])
    eligible = [[edge] for edge, v in enumerate(graph.dst) if edge and v == graph.dst[0]] or [[]]
    draws = [sample(g, seeds).tolist() for _ in range(32)]  # The pinned graph hides it once in 2**32 runs.
    assert_equal(
        [draw for draw in draws if draw not in eligible][:1], [], "the first draw that is not one eligible edge"
    )


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, excluding)


@BUG.xfail(when=lambda graph: graph.in_degrees[graph.dst[0]] > 1)
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, excluding)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, from_the_rest)
