"""On CUDA, `torch.sparse.mm` reads past the values of a CSR matrix if they are one number, expanded.

It hands cuSPARSE their address as if they were contiguous. The report met an illegal memory access, on a large
unweighted graph whose matrix PyG had made so. Here the memory that follows the number is set aside and zeroed, so that
the product is wrong and the GPU stays usable.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#111574",
    related=["pyg-team/pytorch_geometric#8213"],
    symptoms=[WrongValue(on={"torch": ">=2.0,<2.2"}, cells=["cuda"])],
    workaround="Call .contiguous() on the values before building the matrix.",
    severity="medium",
    apis=["torch.sparse_csr_tensor", "torch.sparse.mm"],
    triggers=[Trigger("torch.sparse.mm", data="the matrix is CSR, and its values are expanded")],
    fix="pytorch/pytorch#111742",
    requires={"torch": ">=2.0"},  # An older torch refuses such values.
    unconfirmed="It needs a GPU, and is predicted from the report. The range follows from the date of the fix.",
)

GRAPH = Graph(3, [(0, 2), (1, 2), (2, 0)])


def check(prepare, graph, cell):
    data, graph = on_pyg.loaded_in_torch(graph, cell)
    starts = [sum(graph.in_degrees[:node]) for node in range(graph.num_nodes + 1)]
    columns = [u for _, u in sorted(zip(graph.dst, graph.src))]
    ones = cell.tensor([1] + [0] * len(columns))[:1].expand(len(columns))
    matrix = torch.sparse_csr_tensor(cell.ids(starts), cell.ids(columns), prepare(ones), [graph.num_nodes] * 2)
    assert_close(torch.sparse.mm(matrix, data.x), graph.reduced(sum), cell)


def is_a_matrix(graph):
    return graph.edges and len(set(graph.edges)) == len(graph.edges)


@BUG.xfail
def test_reported(cell):
    check(lambda values: values, GRAPH, cell)


@BUG.xfail(when=lambda graph: len(graph.edges) > 1)
@given_graphs(where=is_a_matrix)
def test_any_graph(cell, graph):
    check(lambda values: values, graph, cell)


@given_graphs(GRAPH, where=is_a_matrix)
def test_workaround(cell, graph):
    check(torch.Tensor.contiguous, graph, cell)
