"""Under `torch.compile`, `index_add_` on a transposed view of an input returns its elements in the wrong order.

The compiled function writes the right values into the input, then rebuilds the returned view from it with the wrong
strides. That happens before any code is generated, so the `aot_eager` backend shows it as Inductor does.
"""

import re

import torch
from hypothesis import strategies as st

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, NotRun, assert_close, given_inputs

BUG = Bug(
    source="pytorch/pytorch#111133",
    symptoms=[WrongValue(on={"torch": ">=2.1,<2.4"})],
    workaround="Add out of place, with index_add.",
    apis=["torch.compile"],
    fix="torch 2.4.0",
    only={"fp32": "The fault is in strides, whatever the dtype.", "full": "The fault is in the output's layout."},
    confirmed={"torch": "2.1.2 2.2.1 2.3.1"},
    clean={"torch": "2.0.0 2.0.1 2.4.1 2.5.1 2.6.0 2.7.1 2.9.1 2.10.0 2.12.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(5, [(0, 0), (1, 4), (2, 2)], x=[[1, 2, 3], [4, 5, 6], [7, 8, 9], [0, 0, 0], [0, 0, 0]])
# All have the sizes of the reported graph, so that each function is compiled once.
SAME_SHAPE = st.tuples(*[st.tuples(st.integers(0, 4), st.integers(0, 4))] * 3).map(lambda e: Graph(5, e, REPORTED.x))


def in_place(out, index, messages):
    return out.permute(1, 0).index_add_(0, index, messages)


def out_of_place(out, index, messages):
    return out.permute(1, 0).index_add(0, index, messages)


def neighbour_sums(add, graph, cell):
    out, messages = cell.tensor([[0] * graph.num_nodes] * len(graph.x[0])), cell.tensor([graph.x[u] for u in graph.src])
    try:
        compiled = torch.compile(add, backend="aot_eager", dynamic=False)
    except RuntimeError as error:
        raise NotRun(str(error)) if re.search(r"Python 3\.\d+\+", str(error)) else error from None
    return compiled(out, cell.ids(graph.dst), messages)


@BUG.xfail
def test_reported(cell):
    assert_close(neighbour_sums(in_place, REPORTED, cell), REPORTED.reduced(sum), cell)


@BUG.xfail(when=lambda graph: any(map(any, graph.reduced(sum))))
@given_inputs(SAME_SHAPE, REPORTED)
def test_any_graph(cell, graph):
    assert_close(neighbour_sums(in_place, graph, cell), graph.reduced(sum), cell)


@given_inputs(SAME_SHAPE, REPORTED)
def test_workaround(cell, graph):
    assert_close(neighbour_sums(out_of_place, graph, cell), graph.reduced(sum), cell)
