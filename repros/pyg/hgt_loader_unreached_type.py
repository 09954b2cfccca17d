"""`HGTLoader` fails on a batch that reaches no node of some type.

The sampler leaves that type out of its answer, and the loader looks up every type. An old torch-sparse leaves
out a relation without edges too.
"""

from torch_geometric.loader import HGTLoader

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_equal, given_hetero_graphs, meets, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#5323",
    related=["pyg-team/pytorch_geometric#7584"],
    fix="pyg-team/pytorch_geometric#7087, in 2.4.0",
    requires={"torch-sparse": ""},
    symptoms=[
        Raises("KeyError", r"'[ab]'", on={"torch-geometric": ">=2.0,<2.4"}),
        Raises(
            "KeyError",
            r"'\w+__\w+__\w+'",
            through=["hgt_loader"],
            on={"torch-geometric": ">=2.0,<2.4", "torch-sparse": "<0.6.15"},
            label="relation",
        ),
    ],
    workaround="Use batches that are large enough to reach every type.",
    apis=["torch_geometric.loader.HGTLoader"],
    confirmed={"torch-geometric": "2.0.2 2.3.1"},
    clean={"torch-geometric": "2.4.0 2.6.1 2.7.0"},
    severity="low",
    only={
        "cpu": "One device: torch-sparse samples only on the CPU.",
        "sampled": "The sampler: the fault is in the loader itself.",
    },
    triggers=[Trigger("torch_geometric.loader.HGTLoader", data="a batch reaches no node of some type")],
)

REPORTED = HeteroGraph({"a": 1, "b": 2}, {("a", "r", "b"): [(0, 1)]})


def seeds(graph, cell, nodes):
    loader = HGTLoader(on_pyg.whole(graph, cell), [1], ("b", cell.ids(nodes)), batch_size=2)
    return [batch["b"].x[: batch["b"].batch_size] for batch in loader]


@BUG.xfail
def test_reported(cell):
    assert_equal(seeds(REPORTED, cell, [0]), [[[3, -1]]])


@BUG.xfail(when=lambda graph: 0 not in graph.dst["a", "s", "b"])
@meets("hgt_loader_unreached_type", "relation")
@given_hetero_graphs()
def test_any_graph(cell, graph):
    assert_equal(seeds(graph, cell, [0]), [graph.x["b"][:1]])


@BUG.xfail("relation")
def test_relation_without_edges(cell):
    graph = HeteroGraph(REPORTED.num_nodes, {**REPORTED.edges, ("a", "s", "a"): []})
    assert_equal(seeds(graph, cell, [0, 1]), [[[3, -1], [4, 2]]])


def test_workaround(cell):
    assert_equal(seeds(REPORTED, cell, [0, 1]), [[[3, -1], [4, 2]]])
