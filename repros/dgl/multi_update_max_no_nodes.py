"""Before torch 1.9, `multi_update_all` with "max" or "min" fails on a type without nodes, as a batch often has.

It stacks the relations' results and reduces the stack. Those releases of torch refuse that if a tensor has no elements,
even along a dimension that has some.
"""

import dgl.function as fn
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import HeteroGraph, assert_equal, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"cannot perform reduction function max on tensor with no elements",
            on={"dgl": ">=0.6", "torch": "<1.9"},
        )
    ],
    workaround='Take the cross reducer "stack", and join its slices two at a time with torch.max.',
    apis=["dgl.DGLGraph.multi_update_all"],
    requires={"dgl": ">=0.6"},  # DGL 0.5 skips message passing where there is no edge.
    only={"fp32": "Nothing is computed.", "full": "A block takes the same steps."},
    confirmed={"dgl": "0.6.0.post1", "torch": "1.8.1"},
)

GRAPH = HeteroGraph({"a": 1, "b": 0}, {("a", "s", "b"): [], ("a", "t", "b"): []})


def reduced(cell, cross_reducer):
    g = on_dgl.structure(GRAPH, cell.device)
    g.nodes["a"].data["x"] = cell.tensor([[1, 2]])
    g.multi_update_all({key: (fn.copy_u("x", "m"), fn.sum("m", "out")) for key in GRAPH.edges}, cross_reducer)
    return g.nodes["b"].data["out"]


@BUG.xfail
def test_reported(cell):
    assert_equal(reduced(cell, "max").shape, [0, 2], "the shape")


def test_workaround(cell):
    assert_equal(torch.max(*reduced(cell, "stack").unbind(1)).shape, [0, 2], "the shape")
