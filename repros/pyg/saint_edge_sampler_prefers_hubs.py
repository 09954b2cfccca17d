"""`GraphSAINTEdgeSampler` prefers the edges of hubs, where the paper prefers those between nodes of low degree.

An edge's weight should be 1/deg(u) + 1/deg(v). The degrees are inverted twice, which gives deg(u) + deg(v).
"""

from torch_geometric import loader

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#1343", "pyg-team/pytorch_geometric#1353"],
    requires={"torch-sparse": ""},
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Use `GraphSAINTRandomWalkSampler` with walks of one step.",
    apis=["torch_geometric.loader.GraphSAINTEdgeSampler"],
    only={
        "cpu": "One device: PyG's samplers run on the CPU alone.",
        "fp32": "No floats: the draw depends on the degrees alone, and gives ids.",
        "sampled": "The sampler: the fault is in which edges it draws.",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.6.1 2.7.0"},
    severity="medium",
    triggers=[Trigger("torch_geometric.loader.GraphSAINTEdgeSampler")],
)

# A clique of five, whose 20 edges weigh 1/2 each, and a pair, whose two weigh 2 each.
GRAPH = Graph(7, [*((u, v) for u in range(5) for v in range(5) if u != v), (5, 6), (6, 5)])


@BUG.xfail
def test_reported(cell):
    """The pair's share is 4/14, or 114 of 400 with a deviation of 9. By the degrees themselves it is 4/164."""
    sampler = loader.GraphSAINTEdgeSampler(on_pyg.structure(GRAPH), batch_size=1, log=False)
    drawn = sum(5 in sampler[0][0] for _ in range(400))
    assert_equal(abs(drawn - 114) < 60, True, f"whether {drawn} draws of the pair are near 114")


def test_workaround(cell):
    """Its roots are uniform, so the pair's share is 2/7."""
    sampler = loader.GraphSAINTRandomWalkSampler(on_pyg.structure(GRAPH), batch_size=1, walk_length=1, log=False)
    drawn = sum(5 in sampler[0][0] for _ in range(400))
    assert_equal(abs(drawn - 114) < 60, True, f"whether {drawn} draws of the pair are near 114")
