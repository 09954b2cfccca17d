"""`HeteroData.subgraph` fails on CUDA if a node type is left out of `subset_dict`.

For such a type it lists every node with `torch.arange`, on the CPU, and then indexes that by the edges on the GPU.
"""

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_equal, given_hetero_graphs, meets, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"indices should be either on cpu or on the same device|Expected all tensors to be on the same device",
            through=["hetero_data.py"],
            on={"torch-geometric": ">=2.3"},
            cells=["cuda"],
        )
    ],
    workaround="Name every node type in subset_dict, with all its nodes if need be, on the graph's device.",
    apis=["torch_geometric.data.HeteroData.subgraph"],
    affects=["torch_geometric.data.HeteroData.subgraph", "torch_geometric.data.HeteroData.edge_subgraph"],
    severity="low",
    triggers=[Trigger("torch_geometric.data.HeteroData.subgraph", data="subset_dict leaves out a node type")],
    requires={"torch-geometric": ">=2.3"},  # Until then a type that was left out was dropped.
    unconfirmed="It needs a GPU, and is predicted from PyG's source.",
)


def has_a_count_of_hops(graph):
    return 2 in map(len, graph.edges.values()) or 3 in graph.num_nodes.values()


def check(graph, cell, named):
    """Keep the first node of type b, and all of type a."""
    data, graph = on_pyg.loaded(graph, cell)
    subsets = {"a": cell.ids(graph.num_nodes["a"] * [1]).bool(), "b": cell.ids([0])}
    part = data.subgraph({kind: subsets[kind] for kind in named})
    key = ("a", "s", "b")
    kept = [(pair, weight) for pair, weight in zip(graph.edges[key], graph.w[key]) if pair[1] == 0]
    assert_equal(list(zip(part[key].edge_index.t(), part[key].w)), kept, "the edges from a to b, with their weights")
    assert_equal([part["a"].x, part["b"].x], [graph.x["a"], graph.x["b"][:1]], "the features")


@BUG.xfail
def test_reported(cell):
    check(HeteroGraph({"a": 3, "b": 2}, {("a", "s", "b"): [(2, 0), (0, 1), (1, 0), (1, 1)]}), cell, named="b")


@BUG.xfail
@meets("hetero_subgraph_of_loader_batch", when=has_a_count_of_hops)
@given_hetero_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, named="b")


@meets("hetero_subgraph_of_loader_batch", when=has_a_count_of_hops)
@given_hetero_graphs()
def test_workaround(cell, graph):
    check(graph, cell, named="ab")
