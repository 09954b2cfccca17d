"""`TwoHop` gives edges the attributes of other edges, unless they were sorted by source.

It sorts `edge_index` in order to square it, and leaves `edge_attr` in the old order.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import TwoHop

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#8639"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.5"})],
    workaround="Call `data = data.coalesce()` first, and transform on the CPU, whose sort keeps that order.",
    apis=["torch_geometric.transforms.TwoHop"],
    # An older PyG needs torch-sparse for it, and torch 1 has `empty_csr_product_unset`.
    requires={"torch-geometric": ">=2.4", "torch": ">=2.0"},
    confirmed={"torch-geometric": "2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.4.0"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.transforms.TwoHop",
            data="the graph has an `edge_attr`, and its edges are not sorted by source",
        )
    ],
)

REPORTED = Graph(3, [(1, 2), (0, 1), (2, 0)], w=[12, 1, 20])


def check(graph, cell, prepare=lambda data: data):
    data, graph = on_pyg.loaded(graph, cell)
    data = TwoHop()(prepare(Data(edge_index=data.edge_index, edge_attr=data.w, num_nodes=graph.num_nodes)))
    found = {(u, v): w for (u, v), w in zip(data.edge_index.t().tolist(), data.edge_attr.tolist()) if w}
    sums = {edge: sum(w for other, w in zip(graph.edges, graph.w) if other == edge) for edge in graph.edges}
    assert_equal(found, {edge: w for edge, w in sorted(sums.items()) if w})


def has_sorted_rows(graph):
    """On any other graph the result is undefined: see `two_hop_invalid_csr`."""
    rows = ([v for u, v in graph.edges if u == source] for source in graph.src)
    return bool(graph.edges) and all(row == sorted(set(row)) for row in rows)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: graph.src != sorted(set(graph.src)))  # A GPU's sort may swap a source's edges too.
@given_graphs(REPORTED, where=has_sorted_rows)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, lambda data: data.coalesce().cpu())
