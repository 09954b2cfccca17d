"""`HypergraphConv` with attention fails if there are more hyperedges than nodes.

Its softmax within each hyperedge makes room for as many groups as there are nodes.
"""

from torch_geometric.nn import HypergraphConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#8818",
    symptoms=[
        Raises(
            "RuntimeError",
            r"out of bounds for dimension 0",
            through=["hypergraph_conv"],
            on={"torch-geometric": ">=2.4,<2.5"},
        )
    ],
    workaround="Pad the nodes' features with rows, up to the number of hyperedges.",
    apis=["torch_geometric.nn.HypergraphConv(attention_mode)"],
    confirmed={"torch-geometric": "2.4.0"},
    fix="pyg-team/pytorch_geometric#8818, in 2.5.0",
    clean={"torch-geometric": "2.5.3 2.6.1 2.7.0 2.8.1"},
    only={"fp32": "It fails in any precision.", "full": "It does not depend on sampling."},
)


def convolve(x, cell):
    conv = on_pyg.with_unit_weights(HypergraphConv(1, 1, use_attention=True), cell)
    return conv(cell.tensor(x), cell.ids([[0, 0], [0, 1]]), hyperedge_attr=cell.tensor([[1], [1]]))[0]


@BUG.xfail
def test_reported(cell):
    assert_close(convolve([[3]], cell), [3], cell)


def test_workaround(cell):
    assert_close(convolve([[3], [0]], cell), [3], cell)
