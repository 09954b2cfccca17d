"""With pyg-lib, an attention layer kills the process on a `SparseTensor` without edges.

`softmax` hands sorted edges to pyg-lib's CPU kernel, which divides by their number.
"""

from statistics import mean

from torch_geometric.nn import TransformerConv
from torch_sparse import SparseTensor

from gnnrepro import Bug, Crashes, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Crashes(on={"torch-geometric": ">=2.5", "pyg-lib": ">=0.4"}, cells=["cpu"])],
    workaround="Pass `edge_index` for a graph without edges.",
    apis=["torch_geometric.nn.TransformerConv"],
    affects=[
        "torch_geometric.nn.TransformerConv",
        "torch_geometric.nn.AGNNConv",
        "torch_geometric.nn.AttentionalAggregation",
        "torch_geometric.nn.GATConv",
        "torch_geometric.nn.GATv2Conv",
        "torch_geometric.nn.MultiAggregation",
        "torch_geometric.nn.PointTransformerConv",
        "torch_geometric.nn.SoftmaxAggregation",
        "torch_geometric.utils.softmax",
    ],
    confirmed={"torch-geometric": "2.7.0", "pyg-lib": "0.4.0"},
    clean={"torch-geometric": "2.4.0"},
    severity="medium",
    triggers=[
        Trigger(
            [
                "torch_geometric.nn.TransformerConv",
                "torch_geometric.nn.AGNNConv",
                "torch_geometric.nn.GATConv",
                "torch_geometric.nn.GATv2Conv",
                "torch_geometric.nn.PointTransformerConv",
            ],
            data="it is given a `SparseTensor` without edges, and adds no self loops",
            beside=[
                "torch_sparse.SparseTensor",
                "torch_geometric.typing.SparseTensor",
                "torch_geometric.transforms.ToSparseTensor",
            ],
        ),
        Trigger("torch_geometric.utils.softmax", "ptr is not None", data="there is no element at all"),
        Trigger(
            ["torch_geometric.nn.AttentionalAggregation", "torch_geometric.nn.SoftmaxAggregation"],
            "given(call.ptr)",
            data="there is no element at all",
        ),
    ],
)

EDGELESS = Graph(2, [], x=[[1], [2]])


def matrix(data):
    return SparseTensor(row=data.edge_index[1], col=data.edge_index[0], sparse_sizes=(len(data.x),) * 2)


def check(adjacency, graph, cell):
    """With no query, all neighbours weigh the same."""
    conv = on_pyg.with_unit_weights(TransformerConv(1, 1), cell)
    conv.lin_query.weight.data.zero_()
    out = on_pyg.per_node(lambda data: conv(data.x[:, :1], adjacency(data)), graph, cell)
    assert_close(out, [[own[0] + others[0]] for own, others in zip(graph.x, graph.reduced(mean))], cell, scale=4)


@BUG.xfail
def test_reported(cell):
    check(matrix, EDGELESS, cell)


@given_graphs(EDGELESS)
def test_workaround(cell, graph):
    check(lambda data: matrix(data) if data.num_edges else data.edge_index, graph, cell)
