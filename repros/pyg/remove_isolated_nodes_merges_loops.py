"""`remove_isolated_nodes` drops all but one of a node's self loops, though the node stays.

It sets the loops aside, and puts them back through a table with one place for each node.
"""

from torch_geometric.utils import remove_isolated_nodes, subgraph

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Take only its mask, and pass that to `subgraph`.",
    apis=["torch_geometric.utils.remove_isolated_nodes"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            ["torch_geometric.utils.remove_isolated_nodes", "torch_geometric.transforms.RemoveIsolatedNodes"],
            data="a node has several self loops",
        )
    ],
)

REPORTED = Graph(2, [(0, 1), (0, 0), (0, 0)], w=[1, 2, 3])


def result(graph, cell, by_mask=False):
    data, _ = on_pyg.loaded(graph, cell)
    index, weights = data.edge_index, data.w
    _, kept, mask = remove_isolated_nodes(index, weights, graph.num_nodes)
    return sorted((subgraph(mask, index, weights)[1] if by_mask else kept).tolist())


def right(graph):
    linked = {end for u, v in graph.edges for end in (u, v) if u != v}
    return sorted(w for u, w in zip(graph.src, graph.w) if u in linked)


@BUG.xfail
def test_reported(cell):
    assert_equal(result(REPORTED, cell), [1, 2, 3])


@BUG.xfail(when=lambda graph: any(graph.edges.count((u, u)) > 1 for u in graph.nodes))
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_equal(result(graph, cell), right(graph))


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_equal(result(graph, cell, by_mask=True), right(graph))
