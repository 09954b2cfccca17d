"""A user's test with `check_layer`. It is never edited."""

import pytest
from torch_geometric.nn import SAGEConv

from gnnrepro.harness.table import WIDTH, check_layer, each


def test_a_right_layer_passes():
    check_layer(
        lambda aggr="mean": SAGEConv(WIDTH, 2, aggr),
        lambda layer, g: layer(g.x, g.edge_index),
        cells=["cpu-fp32"],
        examples=2,
        local=True,
        options=each(aggr=["sum"]),
        where=lambda case: not case.is_hub,
        exempt={"second_derivative": "Nobody takes it."},
    )


def test_a_layer_that_mixes_a_batch_fails():
    with pytest.raises(AssertionError, match="batch failed"):
        check_layer(lambda: SAGEConv(WIDTH, 2), lambda layer, g: layer(g.x - g.x.mean(0), g.edge_index), examples=0)
