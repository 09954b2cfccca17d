"""`torch.sparse.mm` with `reduce` works on a CPU and raises on CUDA, even for "sum".

The argument selects an operator of its own, which has a kernel only for CSR matrices on a CPU. The docs say so, and
the report asks for the rest.
"""

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#105790",
    related=["pytorch/pytorch#164442"],
    symptoms=[
        Raises(
            "NotImplementedError",
            r"Could not run 'aten::_sparse_mm_reduce_impl' with arguments from the 'SparseCsrCUDA' backend",
            on={"torch": ">=2.0"},
            cells=["cuda"],
        )
    ],
    workaround="Gather one message for each entry, and reduce them with scatter_reduce(..., include_self=False).",
    severity="low",
    apis=["torch.sparse.mm"],
    triggers=[Trigger("torch.sparse.mm", "given(arg3)"), Trigger("torch.sparse.mm", data="`reduce` is passed by name")],
    pitfall=True,
    requires={"torch": ">=2.0"},  # An older torch has no `reduce`.
    unconfirmed="It needs a GPU, and is predicted from the report.",
)

# The reporter's 3 x 2 matrix, as edges from its columns to its rows.
REPORTED = Graph(3, [(u, v) for v in range(3) for u in range(2)], x=[[7, 9], [8, 10], [0, 0]], w=[1, 2, 3, 4, 5, 6])


def by_product(data):
    matrix = torch.sparse_coo_tensor(data.edge_index.flip(0), data.w, [len(data.x)] * 2)
    return torch.sparse.mm(matrix.to_sparse_csr(), data.x, "max")


def by_scatter(data):
    messages = data.w.view(-1, 1) * data.x[data.edge_index[0]]
    index = data.edge_index[1].view(-1, 1).expand_as(messages)
    return torch.zeros_like(data.x).scatter_reduce(0, index, messages, "amax", include_self=False)


def check(layer, graph, cell):
    messages = [[w * value for value in graph.x[u]] for u, w in zip(graph.src, graph.w)]
    assert_close(on_pyg.per_node_in_torch(layer, graph, cell), graph.reduced(max, messages), cell)


def is_a_matrix(graph):
    return graph.edges and len(set(graph.edges)) == len(graph.edges)


@BUG.xfail
def test_reported(cell):
    check(by_product, REPORTED, cell)


@BUG.xfail
@given_graphs(where=is_a_matrix)
def test_any_graph(cell, graph):
    check(by_product, graph, cell)


@given_graphs(REPORTED, where=is_a_matrix)
def test_workaround(cell, graph):
    check(by_scatter, graph, cell)
