"""With `relabel_nodes`, `subgraph` numbers the nodes in rising order, so its edges do not fit `x[subset]`.

It turns the ids into a mask, which forgets their order. `bipartite_subgraph` does the same. Before 2.3 this
also rewires what `Data.subgraph` and a shuffling `RandomNodeLoader` return.
"""

from torch_geometric.data import Data
from torch_geometric.utils import subgraph

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_equal, needs

BUG = Bug(
    source="pyg-team/pytorch_geometric#7187",
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.1,<2.3.1"}),
        WrongValue(on={"torch-geometric": ">=2.1,<2.3"}, label="data"),
    ],
    workaround="Sort the ids first.",
    apis=["torch_geometric.utils.subgraph"],
    affects=["torch_geometric.utils.subgraph", "torch_geometric.utils.bipartite_subgraph"],
    fix="pyg-team/pytorch_geometric#7187, in 2.3.1",
    confirmed={"torch-geometric": "2.1.0.post1 2.2.0 2.3.0"},
    clean={"torch-geometric": "2.0.4 2.3.1 2.4.0"},
    only={"fp32": "Nothing is computed.", "full": "It does not depend on sampling."},
)


def ends(cell, subset):
    """Of the edge from node 0 to node 2, by their ids in the whole graph."""
    edge_index, _ = subgraph(subset, cell.ids([[0], [2]]), relabel_nodes=True)
    return subset[edge_index]


@BUG.xfail
def test_reported(cell):
    assert_equal(ends(cell, cell.ids([2, 0])), [[0], [2]])


@BUG.xfail("data")
@needs("torch_geometric.data.Data.subgraph")
def test_data(cell):
    part = Data(x=cell.ids([0, 1, 2]), edge_index=cell.ids([[0], [2]])).subgraph(cell.ids([2, 0]))
    assert_equal(part.x[part.edge_index], [[0], [2]])


def test_workaround(cell):
    assert_equal(ends(cell, cell.ids([2, 0]).sort()[0]), [[0], [2]])
