"""`RelGraphConv(..., num_bases=2)` silently gives each relation a full matrix of its own, and shares no bases.

DGL 0.8 changed the default of `regularizer` from "basis" to None, with which `num_bases` is not read.
"""

from dgl.nn.pytorch import RelGraphConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#3742",
    on_purpose=True,
    severity="high",
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    workaround='Pass `regularizer="basis"`.',
    apis=["dgl.nn.pytorch.RelGraphConv"],
    requires={"dgl": ">=0.5"},
    affects=["dgl.nn.RelGraphConv"],
    triggers=[
        Trigger(
            "dgl.nn.RelGraphConv",
            "not given(regularizer) and num_bases is not None and num_bases > 0 and num_bases < num_rels",
        )
    ],
    only={
        "fp32": "Not computed: it is about which weights the constructor makes.",
        "full": "Not computed: it is about which weights the constructor makes.",
    },
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.0 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0"},
)


def check(conv, cell):
    count = sum(each.numel() for each in cell.place(conv).parameters())
    assert_equal(count, 2 * 4 * 4 + 10 * 2, "the number of weights, for two bases and their coefficients")


@BUG.xfail
def test_reported(cell):
    check(RelGraphConv(4, 4, 10, num_bases=2, bias=False, self_loop=False), cell)


def test_workaround(cell):
    check(RelGraphConv(4, 4, 10, regularizer="basis", num_bases=2, bias=False, self_loop=False), cell)
