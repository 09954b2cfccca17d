"""A second `MultiAggregation` that is built from the same `mode_kwargs` says that its sizes are missing.

The first one pops them from the caller's dict.
"""

from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#5601",
    symptoms=[
        Raises("ValueError", r"must have `in_channels` and `out_channels`", on={"torch-geometric": ">=2.1,<2.2"})
    ],
    workaround="Give each layer a copy of the dict.",
    apis=["torch_geometric.nn.MultiAggregation"],
    fix="pyg-team/pytorch_geometric#5601, in 2.2.0",
    confirmed={"torch-geometric": "2.1.0.post1"},
    clean={"torch-geometric": "2.2.0 2.3.1 2.6.1"},
    only={
        "cpu": "Not computed: the layers are built, and never moved.",
        "fp32": "Not computed: it is the second constructor that fails.",
        "full": "Not computed: no layer is called on a graph.",
    },
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.nn.MultiAggregation",
            "mode in ('proj', 'attn')",
            data="one `mode_kwargs` dict serves a second layer",
        )
    ],
)


def widths(passed):
    sizes = {"in_channels": 3, "out_channels": 4}
    layers = [nn.MultiAggregation(["sum", "max"], mode="proj", mode_kwargs=passed(sizes)) for _ in range(2)]
    return [layer.get_out_channels(3) for layer in layers]


@BUG.xfail
def test_reported(cell):
    assert_equal(widths(lambda sizes: sizes), [4, 4])


def test_workaround(cell):
    """The call stays: each layer gets a dict of its own."""
    assert_equal(widths(dict), [4, 4])
