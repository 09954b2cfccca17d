"""Second derivatives through the products and the softmax of `dgl.sparse` are lost in silence.

Their backward calls the kernels outside autograd.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#5045",
    symptoms=[WrongValue(on={"dgl": ">=1.0"})],
    workaround="Use dgl.ops, whose products can be differentiated twice.",
    severity="medium",
    apis=["dgl.ops.copy_u_sum"],
    affects=["dgl.ops.copy_u_sum", "dgl.DGLGraph.adj"],
    triggers=[
        Trigger(
            ["dgl.sparse.spmm", "dgl.sparse.sddmm", "dgl.sparse.spspmm", "dgl.sparse.matmul", "dgl.sparse.softmax"],
            data="its gradient is differentiated again",
        ),
        Trigger(
            [
                "dgl.sparse.from_coo",
                "dgl.sparse.from_csr",
                "dgl.sparse.from_csc",
                "dgl.sparse.spmatrix",
                "dgl.sparse.diag",
            ],
            data="the gradient of a product with it is differentiated again",
        ),
    ],
    requires={"dgl": ">=1.0"},
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1)], x=[[3], [1]])


def sparse_product(g, x):
    on_dgl.sparse_library()
    u, v = g.edges()
    return dgl.sparse.from_coo(v, u, x.new_ones(len(u)), (g.num_dst_nodes(), g.num_src_nodes())) @ x


def second_derivative(product, graph, cell):
    """Of (Ax)**2 + x**2, along a change of all x alike."""
    x = cell.tensor(graph.x, requires_grad=True)
    out = on_dgl.per_node(lambda g: product(g, g.srcdata["x"]), graph, cell, x)
    (first,) = torch.autograd.grad((out**2 + x**2).sum(), x, create_graph=True)
    return torch.autograd.grad(first.sum(), x)[0][:, :1]


def right(graph):
    return [[2 + 2 * sum(graph.in_degrees[v] for u, v in graph.edges if u == node)] for node in graph.nodes]


@BUG.xfail
def test_reported(cell):
    assert_close(second_derivative(sparse_product, REPORTED, cell)[:1], [[4]], cell)


@BUG.xfail(when=lambda graph: graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(second_derivative(sparse_product, graph, cell), right(graph), cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(second_derivative(dgl.ops.copy_u_sum, graph, cell), right(graph), cell)
