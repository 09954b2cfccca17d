"""`from_networkx` refuses a graph in which some nodes or edges have an attribute that others lack.

Each attribute becomes one tensor, with a row for every node or edge.
"""

import networkx
from torch_geometric.utils import from_networkx

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#5198",
    mistake=True,
    symptoms=[
        Raises("ValueError", r"Not all (nodes|edges) contain the same attributes", on={"torch-geometric": ">=2.0"})
    ],
    workaround="Give the attribute a default on all of them first, or delete it.",
    requires={"networkx": ""},
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def converted(attributes):
    graph = networkx.path_graph(2)
    networkx.set_node_attributes(graph, attributes, "age")
    return from_networkx(graph).age


@BUG.xfail
def test_reported(cell):
    assert_equal(converted({0: 7}), [7, 0])


def test_workaround(cell):
    assert_equal(converted({0: 7, 1: 0}), [7, 0])
