"""`HeteroBatchNorm` fails in eval mode.

It reads its running variance under a misspelt name.
"""

from torch_geometric import nn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#7325",
    fix="pyg-team/pytorch_geometric#7325, in 2.4.0",
    symptoms=[Raises("AttributeError", "no attribute 'running_Var'", on={"torch-geometric": "==2.3.*"})],
    workaround="Build it with track_running_stats=False.",
    apis=["torch_geometric.nn.HeteroBatchNorm"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.3.1"},
    clean={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def evaluated(cell, **options):
    return cell.place(nn.HeteroBatchNorm(1, 1, **options)).eval()(cell.tensor([[-1], [1]]), cell.ids([0, 0]))


@BUG.xfail
def test_reported(cell):
    assert_close(evaluated(cell), [[-1], [1]], cell)


def test_workaround(cell):
    assert_close(evaluated(cell, track_running_stats=False), [[-1], [1]], cell)
