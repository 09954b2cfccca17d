"""With a fan-out of -1, `LaborSampler` loses edges at random where a node has more in-edges than the graph has nodes.

It takes -1 for a fan-out that no node of a simple graph can exceed, and parallel edges do.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=1.1.2"})],
    severity="medium",
    workaround="Give the largest in-degree as the fan-out.",
    apis=["dgl.dataloading.LaborSampler"],
    triggers=[
        Trigger(
            "dgl.dataloading.LaborSampler", "-1 in fanouts", data="a node has more in-edges than the graph has nodes"
        )
    ],
    only={
        "fp32": "No floats: what is lost is edges of a graph without features.",
        "sampled": "The sampler: the fault is in LaborSampler.",
    },
    requires={"dgl": ">=1.1.2"},  # See labor_unsampled_relation.
    confirmed={"dgl": "1.1.2 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(1, 0)] * 8)


def check(graph, cell, sampler):
    g = on_dgl.structure(graph, cell.device)
    counts = {sampler.sample(g, g.nodes())[2][0].num_edges() for _ in range(32)}
    assert_equal(sorted(counts), [len(graph.edges)], "the set of edge counts")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, dgl.dataloading.LaborSampler([-1]))


@BUG.xfail(when=lambda graph: max(graph.in_degrees) > graph.num_nodes)
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, dgl.dataloading.LaborSampler([-1]))


@given_graphs(REPORTED, where=lambda graph: 0 < max(graph.in_degrees) <= 8)
def test_workaround(cell, graph):
    check(graph, cell, dgl.dataloading.LaborSampler([8]))
