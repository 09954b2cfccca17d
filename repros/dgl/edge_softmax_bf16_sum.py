"""In bfloat16 on a CPU, the `edge_softmax` weights of a node with 1000 in-edges sum to 3.9.

The denominator is added up in bfloat16, where 256 + 1 is 256. Sums over neighbours were cured of this by
dmlc/dgl#4842, and the fused softmax was not.
"""

import dgl
from hypothesis import strategies as st

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_inputs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#4674"],
    symptoms=[WrongValue(on={"dgl": ">=1.1"}, cells=["cpu-bf16"])],
    severity="medium",
    workaround="Take the softmax in float32, and cast the result.",
    apis=["dgl.ops.edge_softmax"],
    triggers=[
        Trigger(
            ["dgl.ops.edge_softmax", "dgl.nn.functional.edge_softmax", "dgl.nn.GATConv", "dgl.nn.GATv2Conv"],
            data="a node has more than 256 in-edges",
        )
    ],
    confirmed={"dgl": "1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def total_weight(degree, cell, softmax):
    star = Graph(2, [(0, 1)] * degree, w=[0] * degree)
    return on_dgl.per_edge(lambda g: softmax(g, g.edata["w"]), star, cell).double().sum()


@BUG.xfail
def test_reported(cell):
    assert_close(total_weight(1000, cell, dgl.ops.edge_softmax), 1, cell, "the sum of the weights")


@BUG.xfail(when=lambda degree: degree > 256)
@given_inputs(st.integers(1, 1000), 256, 300)
def test_any_degree(cell, degree):
    assert_close(total_weight(degree, cell, dgl.ops.edge_softmax), 1, cell, "the sum of the weights")


@given_inputs(st.integers(1, 1000), 1000)
def test_workaround(cell, degree):
    total = total_weight(degree, cell, lambda g, logits: dgl.ops.edge_softmax(g, logits.float()).to(logits.dtype))
    assert_close(total, 1, cell, "the sum of the weights")
