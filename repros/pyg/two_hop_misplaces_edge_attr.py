"""`TwoHop` gives edges the attributes of other edges, unless they were sorted by source.

It sorts `edge_index` in order to square it, and leaves `edge_attr` in the old order.
"""

from torch_geometric.transforms import TwoHop

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#8639"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.5"})],
    workaround="Call `data = data.coalesce()` first.",
    apis=["torch_geometric.transforms.TwoHop"],
    # An older PyG needs torch-sparse for it, and torch 1 has `empty_csr_product_unset`.
    requires={"torch-geometric": ">=2.4", "torch": ">=2.0"},
    only={"fp32": "Values are only moved.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.4.0"},
)

REPORTED = Graph(3, [(1, 2), (0, 1)], w=[12, 1])


def result(graph, cell, prepare=lambda data: data):
    data = on_pyg.structure(graph).to(cell.device)
    data.edge_attr = cell.tensor(graph.w)
    data = TwoHop()(prepare(data))
    return {(u, v): w for (u, v), w in zip(data.edge_index.t().tolist(), data.edge_attr.tolist()) if w}


def right(graph):
    sums = {edge: sum(w for other, w in zip(graph.edges, graph.w) if other == edge) for edge in graph.edges}
    return {edge: w for edge, w in sums.items() if w}


def has_sorted_rows(graph):
    """On any other graph the result is undefined: see `two_hop_invalid_csr`."""
    rows = ([v for u, v in graph.edges if u == source] for source in graph.src)
    return bool(graph.edges) and all(row == sorted(set(row)) for row in rows)


@BUG.xfail
def test_reported(cell):
    assert_equal(result(REPORTED, cell), {(0, 1): 1, (1, 2): 12})


@BUG.xfail(when=lambda graph: len(graph.edges) > 1)
@given_graphs(REPORTED, where=has_sorted_rows)
def test_any_graph(cell, graph):
    assert_equal(result(graph, cell), right(graph))


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_equal(result(graph, cell, lambda data: data.coalesce()), right(graph))
