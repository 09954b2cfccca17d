"""`dgl.sparse.spmm` gives a wrong product when the dense matrix is transposed or sliced.

The kernel reads the tensor's memory as if it were contiguous, whatever its strides.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#5502",
    related=["dmlc/dgl#6049"],
    symptoms=[WrongValue(on={"dgl": ">=1.0,<1.1"})],
    workaround="Call .contiguous() on the dense matrix.",
    severity="medium",
    apis=["dgl.sparse.spmm"],
    affects=["dgl.sparse.spmm", "dgl.DGLGraph.adj"],
    triggers=[Trigger(["dgl.sparse.spmm", "dgl.sparse.matmul"], data="the dense matrix is transposed or sliced")],
    fix="dmlc/dgl#5506",
    requires={"dgl": ">=1.0"},
    confirmed={"dgl": "1.0.4"},
    clean={"dgl": "1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

REPORTED = Graph(4, [(3, 1), (0, 0), (2, 1), (1, 2)])


def neighbour_sums(graph, cell, prepare=lambda x: x):
    on_dgl.sparse_library()

    def layer(g):
        u, v = g.edges()
        matrix = dgl.sparse.from_coo(v, u, cell.tensor([1] * len(u)), (g.num_dst_nodes(), g.num_src_nodes()))
        matrix.csr()  # Only this format has a kernel for bfloat16. DGL 1.0 needs an edge in it.
        return dgl.sparse.spmm(matrix, prepare(g.srcdata["x"].t().contiguous().t()))

    return on_dgl.per_node(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(neighbour_sums(REPORTED, cell), REPORTED.reduced(sum), cell)


@BUG.xfail(when=lambda graph: graph.num_nodes > 1)
@given_graphs(REPORTED, where=lambda graph: all(graph.in_degrees))
def test_any_graph(cell, graph):
    assert_close(neighbour_sums(graph, cell), graph.reduced(sum), cell)


@given_graphs(REPORTED, where=lambda graph: all(graph.in_degrees))
def test_workaround(cell, graph):
    assert_close(neighbour_sums(graph, cell, lambda x: x.contiguous()), graph.reduced(sum), cell)
