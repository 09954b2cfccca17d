"""Backward into the weights of a `SparseTensor` fails if it has parallel edges.

PyG multiplies by way of torch's CSR format, whose gradient has one entry for each distinct pair of nodes.
"""

from torch_geometric.nn import GraphConv
from torch_sparse import SparseTensor

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7428",
    symptoms=[
        Raises(
            "RuntimeError",
            r"SparseCompressedTensorBackward0 returned an invalid gradient",
            on={"torch-geometric": ">=2.3,<2.4", "torch": ">=2.1"},
            cells=["cpu"],  # CUDA multiplies with torch-sparse.
        )
    ],
    workaround="Pass `edge_index` and the weights apart.",
    apis=["torch_geometric.nn.GraphConv"],
    affects=[
        "torch_geometric.nn.GraphConv",
        "torch_geometric.nn.APPNP",
        "torch_geometric.nn.ARMAConv",
        "torch_geometric.nn.ChebConv",
        "torch_geometric.nn.DNAConv",
        "torch_geometric.nn.FAConv",
        "torch_geometric.nn.GCN2Conv",
        "torch_geometric.nn.GCNConv",
        "torch_geometric.nn.GINConv",
        "torch_geometric.nn.GatedGraphConv",
        "torch_geometric.nn.LEConv",
        "torch_geometric.nn.LGConv",
        "torch_geometric.nn.MixHopConv",
        "torch_geometric.nn.PANConv",
        "torch_geometric.nn.PDNConv",
        "torch_geometric.nn.ResGatedGraphConv",
        "torch_geometric.nn.SAGEConv",
        "torch_geometric.nn.SGConv",
        "torch_geometric.nn.SSGConv",
        "torch_geometric.nn.SimpleConv",
        "torch_geometric.nn.SuperGATConv",
        "torch_geometric.nn.TAGConv",
    ],
    confirmed={"torch-geometric": "2.3.1", "torch": "2.3.1"},
    fix="pyg-team/pytorch_geometric#7428, in 2.4.0",
    clean={"torch-geometric": "2.0.2 2.4.0 2.6.1 2.7.0"},
    severity="low",
    triggers=[
        Trigger(
            [
                "torch_geometric.nn.GraphConv",
                "torch_geometric.nn.APPNP",
                "torch_geometric.nn.ARMAConv",
                "torch_geometric.nn.GCN2Conv",
                "torch_geometric.nn.GCNConv",
                "torch_geometric.nn.GatedGraphConv",
                "torch_geometric.nn.LGConv",
                "torch_geometric.nn.SGConv",
                "torch_geometric.nn.SSGConv",
                "torch_geometric.nn.SimpleConv",
                "torch_geometric.nn.TAGConv",
            ],
            data="it is given a `SparseTensor` with parallel edges, whose weights are trained",
            beside=[
                "torch_sparse.SparseTensor",
                "torch_geometric.typing.SparseTensor",
                "torch_geometric.transforms.ToSparseTensor",
            ],
        )
    ],
)

REPORTED = Graph(2, [(0, 1), (0, 1)], x=[[3], [5]], w=[1, 1])


def check(graph, cell, as_matrix):
    data, graph = on_pyg.loaded(graph, cell)
    conv, (src, dst), w = on_pyg.with_unit_weights(GraphConv(1, 1), cell), data.edge_index, data.w.requires_grad_()
    sizes = (graph.num_nodes, graph.num_nodes)
    edges = [SparseTensor(row=dst, col=src, value=w, sparse_sizes=sizes)] if as_matrix else [data.edge_index, w]
    conv(data.x[:, :1], *edges).sum().backward()
    assert_close(w.grad, [graph.x[u][0] for u in graph.src], cell, "the weights' gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, as_matrix=True)


@BUG.xfail(when=lambda graph: len(set(graph.edges)) < len(graph.edges))
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, as_matrix=True)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, as_matrix=False)
