"""Weights of `GCNConv` that PyG 1 saved do not load: `weight` has become `lin.weight`.

Since PyG 2.0 the layer holds a `Linear`, which also stores the matrix transposed. `DenseGCNConv` and `HypergraphConv`
changed alike.
"""

from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="divelab/DIG#66",
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r'(?s)Missing key\(s\) in state_dict: [^\n]*?"((?:[\w.]*\.)?)lin\.weight".*Unexpected key\(s\) in '
            r'state_dict: [^\n]*?"\1weight"',
            in_own_code=True,
            on={"torch-geometric": ">=2.0"},
        ),
        Raises("KeyError", r"\.lin\.weight'$", through=["_lazy_load_hook"], on={"torch-geometric": ">=2.0"}),
    ],
    workaround='Rename each such key, and transpose its value: `state["conv.lin.weight"] = '
    'state.pop("conv.weight").t()`. A square matrix loads without the transposition, and gives wrong '
    "numbers.",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def convolved(key, weight, cell):
    conv = GCNConv(2, 2, bias=False)
    conv.load_state_dict({key: weight})
    return conv(cell.tensor([[1, 0]]), cell.ids([[0], [0]]))


SAVED = [[1, 2], [3, 4]]  # PyG 1 computes x @ weight.


@BUG.xfail
def test_reported(cell):
    assert_close(convolved("weight", cell.tensor(SAVED), cell), [[1, 2]], cell)


def test_workaround(cell):
    assert_close(convolved("lin.weight", cell.tensor(SAVED).t(), cell), [[1, 2]], cell)
