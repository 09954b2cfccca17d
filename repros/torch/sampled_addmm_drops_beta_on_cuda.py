"""On CUDA, `torch.sparse.sampled_addmm` ignores `beta` if the dense matrices are empty.

cuSPARSE cannot take an empty matrix, so torch returns early, and does so before it has scaled the sparse input.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#85169",
    symptoms=[WrongValue(on={"torch": ">=1.12,<1.13"}, cells=["cuda"])],
    workaround="Scale the sparse matrix's values yourself, and leave beta at 1.",
    severity="medium",
    apis=["torch.sparse.sampled_addmm"],
    triggers=[Trigger("torch.sparse.sampled_addmm", data="beta is not 1, and the dense matrices are empty")],
    requires={"torch": ">=1.12"},  # An older torch has it on CUDA alone.
    unconfirmed="It needs a GPU, and is predicted from the report. The range follows from the report's date.",
)

REPORTED = Graph(5, [(node, node) for node in range(5)], w=[1] * 5)


def check(multiply, graph, cell, scale=1):
    """The nodes have no features, so their products are 0, and each weight is only scaled by 0.2."""
    data, graph = on_pyg.loaded_in_torch(graph, cell)
    matrix = torch.sparse_coo_tensor(data.edge_index, data.w * scale, [graph.num_nodes] * 2).to_sparse_csr()
    x = data.x.new_zeros(graph.num_nodes, 0)
    out = multiply(matrix, x)
    weights = dict(zip(graph.edges, graph.w))
    assert_close(out.values(), [0.2 * weights[edge] for edge in sorted(weights)], cell)


def with_beta(matrix, x):
    return torch.sparse.sampled_addmm(matrix, x, x.t(), alpha=0.6, beta=0.2)


def without_beta(matrix, x):
    return torch.sparse.sampled_addmm(matrix, x, x.t(), alpha=0.6)


def is_a_matrix(graph):
    return graph.edges and len(set(graph.edges)) == len(graph.edges)


@BUG.xfail
def test_reported(cell):
    check(with_beta, REPORTED, cell)


@BUG.xfail(when=lambda graph: any(graph.w))
@given_graphs(where=is_a_matrix)
def test_any_graph(cell, graph):
    check(with_beta, graph, cell)


@given_graphs(REPORTED, where=is_a_matrix)
def test_workaround(cell, graph):
    check(without_beta, graph, cell, scale=0.2)
