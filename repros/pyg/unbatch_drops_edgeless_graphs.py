"""`unbatch_edge_index` returns too few graphs if the last ones in a batch have no edges.

It counts the graphs from the edges' sources, where a graph without edges leaves no trace, and not from `batch`.
"""

from torch_geometric import utils
from torch_geometric.data import Batch, Data

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, needs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10815",
    related=["pyg-team/pytorch_geometric#7849"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"})],
    workaround="Pass batch_size=batch.num_graphs, which needs PyG 2.4 or later.",
    apis=["torch_geometric.utils.unbatch_edge_index"],
    affects=["torch_geometric.utils.unbatch_edge_index", "torch_geometric.utils.unbatch"],
    only={"fp32": "No floats: it splits ids by ids."},
    confirmed={"torch-geometric": "2.1.0.post1 2.3.1 2.6.1 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.utils.unbatch_edge_index",
            "batch_size is None",
            data="the last graph of a batch has no edges",
        )
    ],
)

PAIR = Graph(2, [(0, 1), (1, 0)])


def batched(last, cell):
    """The edges and the `batch` vector of a pair and another graph, and each graph's own edges."""
    parts = [on_pyg.loaded(graph, cell) for graph in (PAIR, last)]
    batch = Batch.from_data_list([Data(edge_index=data.edge_index, num_nodes=data.num_nodes) for data, _ in parts])
    return batch.edge_index, batch.batch.to(cell.device), [[graph.src, graph.dst] for _, graph in parts]


@BUG.xfail
def test_reported(cell):
    edge_index, batch, right = batched(Graph(1, []), cell)
    assert_equal(utils.unbatch_edge_index(edge_index, batch), right, "each graph's edges")


@BUG.xfail(when=lambda graph: not graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    edge_index, batch, right = batched(graph, cell)
    assert_equal(utils.unbatch_edge_index(edge_index, batch), right)


@needs("torch_geometric.utils.unbatch_edge_index(batch_size)")
@given_graphs()
def test_workaround(cell, graph):
    edge_index, batch, right = batched(graph, cell)
    assert_equal(utils.unbatch_edge_index(edge_index, batch, batch_size=2), right)
