"""`g.adj()` cannot find DGL's sparse library, though `import dgl` worked.

A wheel holds one such library for each release of torch on a fixed list, and picks it by torch's whole version, patch
number included. From DGL 1.1, `adj()` loads it. The ranges are those of the wheels on PyPI. A torch whose version has
a `.post` suffix, as some of conda-forge's do, can fail inside a wheel's list too.
"""

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#6004",
    related=["dmlc/dgl#5442", "dmlc/dgl#7791"],
    symptoms=[
        Raises("FileNotFoundError", r"DGL C\+\+ sparse library", on={"dgl": "==1.1.0", "torch": "<1.12 || >2.0.0"}),
        Raises("FileNotFoundError", r"DGL C\+\+ sparse library", on={"dgl": "==1.1.1", "torch": "<1.12 || >2.0.1"}),
        Raises("FileNotFoundError", r"DGL C\+\+ sparse library", on={"dgl": "==1.1.2", "torch": "<1.13 || >2.0.1"}),
        Raises("FileNotFoundError", r"DGL C\+\+ sparse library", on={"dgl": "==1.1.3", "torch": "<1.13 || >2.1.1"}),
        Raises(
            "FileNotFoundError",
            r"libdgl_sparse_pytorch_[\d.]+post\d",
            on={"dgl": ">=1.1", "torch": ""},
            machine="a build of torch whose version has a .post suffix",
        ),
    ],
    severity="low",
    workaround="Build the matrix from g.edges() with torch.sparse_coo_tensor.",
    apis=["dgl.DGLGraph.adj(eweight_name)"],
    triggers=[Trigger(["dgl.DGLGraph.adj", "dgl.DGLGraph.adjacency_matrix"])],
    only={"fp32": "No floats: adj() reads the structure alone, and fills in ones."},
    confirmed={"dgl": "1.1.0 1.1.1 1.1.3"},
    clean={"dgl": "2.0.0 2.1.0 2.3.0"},
)

REPORTED = Graph(4, [(0, 1), (1, 2), (2, 3)])


def from_edges(g):
    u, v = g.edges()
    return torch.sparse_coo_tensor(torch.stack([u, v]), torch.ones_like(u), (g.num_src_nodes(), g.num_dst_nodes()))


def in_degrees(adjacency, graph, cell):
    # On a block, adj() has a column for each source node. The destinations come first.
    return on_dgl.per_node(lambda g: adjacency(g).to_dense().sum(0)[: g.num_dst_nodes()], graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_equal(in_degrees(lambda g: g.adj(), REPORTED, cell), [0, 1, 1, 1])


@BUG.xfail
@given_graphs(where=lambda graph: 0 < len(graph.edges) == len(set(graph.edges)))
def test_any_graph(cell, graph):
    assert_equal(in_degrees(lambda g: g.adj(), graph, cell), graph.in_degrees)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_equal(in_degrees(from_edges, graph, cell), graph.in_degrees)
