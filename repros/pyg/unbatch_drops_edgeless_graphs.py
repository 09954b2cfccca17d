"""`unbatch_edge_index` returns too few graphs if the last ones in a batch have no edges.

It counts the graphs from the edges' sources, where a graph without edges leaves no trace, and not from `batch`.
"""

from torch_geometric import utils
from torch_geometric.data import Batch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, needs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10815",
    related=["pyg-team/pytorch_geometric#7849"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"})],
    workaround="Pass batch_size=batch.num_graphs, which needs PyG 2.4 or later.",
    apis=["torch_geometric.utils.unbatch_edge_index"],
    affects=["torch_geometric.utils.unbatch_edge_index", "torch_geometric.utils.unbatch"],
    only={"fp32": "Only ids are split.", "full": "A sampled batch is one graph."},
    confirmed={"torch-geometric": "2.1.0.post1 2.3.1 2.6.1 2.8.1"},
)

PAIR = Graph(2, [(0, 1), (1, 0)])


def unbatched(graphs, cell, **options):
    batch = Batch.from_data_list([on_pyg.structure(graph) for graph in graphs]).to(cell.device)
    return utils.unbatch_edge_index(batch.edge_index, batch.batch, **options)


@BUG.xfail
def test_reported(cell):
    assert_equal(unbatched([PAIR, Graph(1, [])], cell), [[[0, 1], [1, 0]], [[], []]], "each graph's edges")


@BUG.xfail(when=lambda graph: not graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    assert_equal(unbatched([PAIR, graph], cell), [[PAIR.src, PAIR.dst], [graph.src, graph.dst]])


@needs("torch_geometric.utils.unbatch_edge_index(batch_size)")
@given_graphs()
def test_workaround(cell, graph):
    assert_equal(unbatched([PAIR, graph], cell, batch_size=2), [[PAIR.src, PAIR.dst], [graph.src, graph.dst]])
