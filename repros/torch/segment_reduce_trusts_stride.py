"""`segment_reduce` along an axis of length 1 reads outside its input, and its backward corrupts the heap.

The kernel steps from one row to the next by that axis's stride. A tensor counts as contiguous whatever the stride of an
axis of length 1, so the transpose of a single row keeps a stride that is too large. Here the row is cut from a larger
matrix, so that what is read is always the same. By its source, CUDA's kernel steps in the same way.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch": ">=1.13"}, varies=True)],
    workaround="Copy the input with clone(memory_format=torch.contiguous_format).",
    severity="medium",
    apis=["torch.segment_reduce"],
    triggers=[Trigger("torch.segment_reduce", "axis != 0", data="that axis has length 1, in a transposed tensor")],
    requires={"torch": ">=1.13"},  # It was a prototype before.
    confirmed={"torch": "1.13.1 2.0.1 2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)

REPORTED = Graph(2, [(0, 1)], x=[[1, 2], [3, 4]])


def check(graph, cell, prepare):
    """The messages are columns, and a node's are its segment."""
    data, graph = on_pyg.loaded_in_torch(graph, cell)
    source, destination = data.edge_index[:, data.edge_index[1].argsort()]
    columns = torch.cat([data.x[source], cell.tensor([[5, 6]])])[:-1].t()
    lengths = destination.bincount(minlength=graph.num_nodes).repeat(2, 1)
    assert_close(torch.segment_reduce(prepare(columns), "sum", lengths=lengths, axis=1).t(), graph.reduced(sum), cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, torch.Tensor.contiguous)


@BUG.xfail(when=lambda graph: len(graph.edges) == 1)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, torch.Tensor.contiguous)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: its input is a copy."""
    check(graph, cell, lambda columns: columns.clone(memory_format=torch.contiguous_format))
