"""`map_index` fails if it has nothing to map, and with it `ClusterLoader` on clusters without edges.

It sizes its table by the largest id, and an empty tensor has none.
"""

from torch_geometric import utils

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises("RuntimeError", r"max\(\): Expected reduction dim to be specified", on={"torch-geometric": ">=2.4"})
    ],
    workaround="Pass `max_index`.",
    apis=["torch_geometric.utils.map.map_index"],
    only={"fp32": "It takes only ids.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


@BUG.xfail
def test_reported(cell):
    assert_equal(utils.map.map_index(cell.ids([]), cell.ids([0, 1])), [[], []])


def test_workaround(cell):
    assert_equal(utils.map.map_index(cell.ids([]), cell.ids([0, 1]), max_index=1), [[], []])
