"""Without torch-scatter, `segment` fails on an input without rows, as from a graph without edges.

It calls torch's `segment_reduce`, which in torch 2.0 refuses an empty tensor.
"""

from torch_geometric import utils

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    requires={"torch-geometric": ">=2.5"},
    symptoms=[
        Raises(
            "RuntimeError",
            r"Expected data\.numel\(\) > 0",
            on={"torch-geometric": ">=2.5", "torch": "<2.1"},
            without=["torch-scatter"],
        )
    ],
    workaround="Use `scatter`.",
    apis=["torch_geometric.utils.segment"],
    only={"fp32": "It fails in any precision.", "full": "It takes no graph."},
    confirmed={},
)


@BUG.xfail
def test_reported(cell):
    assert_equal(utils.segment(cell.tensor([]), cell.ids([0, 0])), [0])


def test_workaround(cell):
    assert_equal(utils.scatter(cell.tensor([]), cell.ids([]), dim_size=1), [0])
