"""Every `NeighborLoader` fails on its first batch when pyg-lib is newer than PyG.

PyG passes the sampler its arguments by position, and pyg-lib 0.3 and 0.4 each put a new one in the middle.
"""

import torch
from torch_geometric.loader import NeighborLoader

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9771",
    symptoms=[
        Raises(
            "RuntimeError",
            r"neighbor_sample.*found type 'bool'",
            through=["neighbor_sampler"],
            on={"torch-geometric": ">=2.2,<2.4", "pyg-lib": ">=0.3"},
        ),
        Raises(
            "RuntimeError",
            r"neighbor_sample.*found type 'bool'",
            through=["neighbor_sampler"],
            on={"torch-geometric": "==2.4.*", "pyg-lib": ">=0.4"},
        ),
    ],
    workaround="Install torch-sparse, and set torch_geometric.typing.WITH_PYG_LIB = False.",
    apis=["torch_geometric.loader.NeighborLoader"],
    fix="pyg-team/pytorch_geometric#8381, in 2.5.0",
    only={
        "cpu": "One device: PyG's samplers run on the CPU alone.",
        "fp32": "Not computed: the sampler refuses its arguments before any feature is fetched.",
        "sampled": "The sampler: it is the call of pyg-lib's that fails.",
    },
    confirmed={"torch-geometric": "2.2.0 2.3.0 2.4.0", "pyg-lib": "0.4.0"},
    clean={"torch-geometric": "2.5.0 2.5.2 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            ["torch_geometric.loader.NeighborLoader", "torch_geometric.loader.LinkNeighborLoader"],
            "subgraph_type != 'induced' and directed != False",
        )
    ],
)


def edges_into_last_node(graph):
    loader = NeighborLoader(on_pyg.structure(graph), [-1], input_nodes=torch.tensor(graph.nodes[-1:]))
    return next(iter(loader)).num_edges


@BUG.xfail
def test_reported(cell):
    assert_equal(edges_into_last_node(Graph(2, [(0, 1)])), 1)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    assert_equal(edges_into_last_node(graph), graph.in_degrees[-1])


@given_graphs()
def test_workaround(cell, graph):
    """The call stays: PyG is told to sample without pyg-lib."""
    with on_pyg.without_pyg_lib():
        assert_equal(edges_into_last_node(graph), graph.in_degrees[-1])
