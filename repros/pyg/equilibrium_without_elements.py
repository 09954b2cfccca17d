"""`EquilibriumAggregation` fails on a graph without edges.

It counts its sets from the largest index even when it is given `dim_size`, and an empty index has no largest.
"""

from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, meets, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#7530", "pyg-team/pytorch_geometric#7559"],
    symptoms=[
        Raises(
            "RuntimeError",
            r"max\(\): Expected reduction dim to be specified for input\.numel\(\) == 0",
            through=["equilibrium"],
            on={"torch-geometric": ">=2.1,<2.4"},
        )
    ],
    workaround="Give such a graph's nodes zeros, without calling it.",
    apis=["torch_geometric.nn.EquilibriumAggregation"],
    fix="pyg-team/pytorch_geometric#7559, in 2.4.0",
    confirmed={"torch-geometric": "2.1.0.post1 2.2.0 2.3.0 2.3.1"},
    clean={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[Trigger("torch_geometric.nn.EquilibriumAggregation", data="a graph or batch has no edges")],
)


def of_the_first_node(graph, cell, skip_edgeless=False):
    """No edge ends in it, so its search stays at the zero where it starts."""
    aggr = cell.place(nn.EquilibriumAggregation(2, 1, [], grad_iter=2))

    def layer(data):
        if skip_edgeless and not data.edge_index.numel():
            return data.x.new_zeros(len(data.x), 1)
        return aggr(data.x[data.edge_index[0]], data.edge_index[1], dim_size=len(data.x))

    return on_pyg.per_node(layer, graph, cell)[0]


@BUG.xfail
@meets("equilibrium_assumes_float32")
def test_reported(cell):
    assert_equal(of_the_first_node(Graph(2, []), cell), [0])


@meets("equilibrium_assumes_float32")
def test_workaround(cell):
    assert_equal(of_the_first_node(Graph(2, []), cell, skip_edgeless=True), [0])
    assert_equal(of_the_first_node(Graph(2, [(0, 1)]), cell, skip_edgeless=True), [0])
