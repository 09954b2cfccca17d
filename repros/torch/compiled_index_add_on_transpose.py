"""Under `torch.compile`, `index_add_` on a transposed view of an input returns its elements in the wrong order.

The compiled function writes the right values into the input, then rebuilds the returned view from it with the wrong
strides. That happens before any code is generated, so the `aot_eager` backend shows it as Inductor does.
"""

import re

import torch
from hypothesis import strategies as st

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, NotRun, assert_close, given_inputs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#111133",
    symptoms=[WrongValue(on={"torch": ">=2.1,<2.4"})],
    workaround="Add out of place, with index_add.",
    severity="medium",
    apis=["torch.compile"],
    triggers=[
        Trigger(
            "torch.Tensor.index_add_",
            data="a compiled function calls it on a transposed view of an input, and returns the result",
            beside=["torch.compile"],
        )
    ],
    fix="torch 2.4.0",
    confirmed={"torch": "2.1.2 2.2.1 2.3.1"},
    clean={"torch": "2.0.0 2.0.1 2.4.1 2.5.1 2.6.0 2.7.1 2.9.1 2.10.0 2.12.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(5, [(0, 0), (1, 4), (2, 2)], x=[[1, 2, 3], [4, 5, 6], [7, 8, 9], [0, 0, 0], [0, 0, 0]])
# All have the sizes of the reported graph, so that each function is compiled once for each precision.
SAME_SHAPE = st.tuples(*[st.tuples(st.integers(0, 4), st.integers(0, 4))] * 3).map(lambda e: Graph(5, e, REPORTED.x))


def in_place(out, index, messages):
    return out.permute(1, 0).index_add_(0, index, messages)


def out_of_place(out, index, messages):
    return out.permute(1, 0).index_add(0, index, messages)


def check(add, graph, cell):
    data, graph = on_pyg.loaded_in_torch(graph, cell)
    out, messages = cell.tensor([[0] * graph.num_nodes] * len(graph.x[0])), data.x[data.edge_index[0]]
    try:
        compiled = torch.compile(add, backend="aot_eager", dynamic=False)
    except RuntimeError as error:
        raise NotRun(str(error)) if re.search(r"Python 3\.\d+\+", str(error)) else error from None
    assert_close(compiled(out, cell.ids(graph.dst), messages), graph.reduced(sum), cell)


@BUG.xfail
def test_reported(cell):
    check(in_place, REPORTED, cell)


@BUG.xfail(when=lambda graph: any(map(any, graph.reduced(sum))))
@given_inputs(SAME_SHAPE, REPORTED)
def test_any_graph(cell, graph):
    check(in_place, graph, cell)


@given_inputs(SAME_SHAPE, REPORTED)
def test_workaround(cell, graph):
    check(out_of_place, graph, cell)
