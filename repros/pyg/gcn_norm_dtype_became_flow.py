"""`gcn_norm` fails on an assertion if its `dtype` is passed by position, as layers that copy `GCNConv` may do.

PyG 2.1 put `flow` in the sixth place, before `dtype`.
"""

from torch_geometric.nn.conv.gcn_conv import gcn_norm

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#5149",
    on_purpose=True,
    severity="low",
    symptoms=[Raises("AssertionError", r"assert flow in \[", on={"torch-geometric": ">=2.1"})],
    workaround="Pass `dtype` by keyword.",
    apis=["torch_geometric.nn.conv.gcn_conv.gcn_norm"],
    triggers=[
        Trigger(
            "torch_geometric.nn.conv.gcn_conv.gcn_norm",
            "given(arg6) and not given(arg7) and arg6 not in ('source_to_target', 'target_to_source')",
            on_upgrade=True,
        )
    ],
    only={
        "fp32": "Not computed: the argument goes to another parameter.",
        "full": "Not computed: the argument goes to another parameter.",
    },
    confirmed={"torch-geometric": "2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4"},
)


EDGES = [[0, 1], [1, 0]]


@BUG.xfail
def test_reported(cell):
    _, weights = gcn_norm(cell.ids(EDGES), None, 2, False, True, cell.dtype)
    assert_close(weights, [0.5] * 4, cell)


def test_workaround(cell):
    _, weights = gcn_norm(cell.ids(EDGES), None, 2, False, True, dtype=cell.dtype)
    assert_close(weights, [0.5] * 4, cell)
