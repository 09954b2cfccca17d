"""`dgl.sparse.spmm` fails on a matrix without entries if it is held as CSR or CSC, and gives zeros if as COO.

The CPU kernel refuses the null pointer of the empty array of indices.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"Check +notnull", on={"dgl": ">=1.0"}, cells=["cpu"])],
    workaround="Build the matrix with from_coo. That has no kernel for bfloat16, so multiply in float32.",
    severity="low",
    apis=["dgl.DGLGraph.adj"],
    triggers=[
        Trigger(
            ["dgl.sparse.from_csr", "dgl.sparse.from_csc"], data="the matrix has no entries, and is multiplied on a CPU"
        )
    ],
    requires={"dgl": ">=1.0"},
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)


def as_csr(g, ones, shape):
    u, v = g.edges()
    return dgl.sparse.from_csr(torch.cat([v.new_zeros(1), g.in_degrees().cumsum(0)]), u[v.argsort()], ones, shape)


def as_coo(g, ones, shape):
    u, v = g.edges()
    return dgl.sparse.from_coo(v, u, ones, shape)


def check(matrix, graph, cell):
    def layer(g):
        return matrix(g, torch.ones_like(g.edata["w"]), (g.num_dst_nodes(), g.num_src_nodes())) @ g.srcdata["x"]

    on_dgl.sparse_library()
    assert_close(on_dgl.per_node(layer, graph, cell), graph.reduced(sum), cell)


@BUG.xfail
def test_reported(cell):
    check(as_csr, Graph(3, [], x=[[3], [4], [5]]), cell)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)  # Such nodes may make up a whole batch.
@given_graphs()
def test_any_graph(cell, graph):
    check(as_csr, graph, cell)


@given_graphs()
def test_workaround(cell, graph):
    check(as_coo, graph, cell)
