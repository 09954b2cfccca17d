"""Message passing in float16 on a CPU gives wrong values in silence, where it should be right or refuse.

The kernels take float16 buffers for float32, and so run past their ends. For that reason no graph is generated, and
this one is so small that the overrun stays within the allocator's least block. The fix missed the edge operators.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_close, assert_equal

BUG = Bug(
    source="dmlc/dgl#2783",
    symptoms=[
        WrongValue(on={"dgl": ">=0.6,<0.6.1"}, cells=["cpu"]),
        WrongValue(on={"dgl": ">=0.6,<1.0"}, cells=["cpu"], label="edges"),
    ],
    severity="medium",
    workaround="Pass messages in float32, and cast the result.",
    apis=["dgl.ops.copy_u_sum", "dgl.ops.u_add_v"],
    triggers=[
        Trigger(["dgl.ops.copy_u_sum", "dgl.ops.gspmm", "dgl.function.sum"], data="the features are float16"),
        Trigger(
            ["dgl.ops.u_add_v", "dgl.ops.gsddmm", "dgl.function.u_add_v", "dgl.function.u_dot_v"],
            data="the features are float16",
            label="edges",
        ),
    ],
    fix="dmlc/dgl#2783 makes it an error for reductions, and DGL 1.0.0 for edge operators",
    only={"fp16": "Fixed dtype: no other is mistaken for float32."},
    confirmed={"dgl": "0.6.0 0.6.1 0.8.0.post1 0.9.0"},
    clean={"dgl": "0.5.3 1.0.0 1.0.4 1.1.0 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def apply(operator, cell):
    g = dgl.graph(([0, 1], [2, 2]))
    g = dgl.to_block(dgl.sampling.sample_neighbors(g, g.nodes(), -1), g.nodes()) if cell.sampled else g
    return operator(g.to(cell.device), cell.tensor([[1, 2], [3, 4], [5, 6]]))


def check_right_or_refused(operator, right, cell):
    try:
        assert_close(apply(operator, cell), right, cell)
    except dgl.DGLError as error:
        assert_equal("FP16" in str(error) or "can only be" in str(error), True, "whether the error names the dtype")


@BUG.xfail
def test_reported(cell):
    check_right_or_refused(dgl.ops.copy_u_sum, [[0, 0], [0, 0], [4, 6]], cell)


@BUG.xfail("edges")
def test_edge_operator(cell):
    check_right_or_refused(lambda g, x: dgl.ops.u_add_v(g, x, x), [[6, 8], [8, 10]], cell)


def test_workaround(cell):
    assert_close(apply(lambda g, x: dgl.ops.copy_u_sum(g, x.float()).half(), cell), [[0, 0], [0, 0], [4, 6]], cell)
