"""A model that was saved whole under one release of PyG does not load or run under another.

`torch.save(model)` pickles the private attributes of each layer, and those change between releases.
"""

import pickle
from pathlib import Path

import torch
from torch_geometric.nn import SAGEConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#7078",
    related=["anton-bushuiev/PPIformer#6", "xuhaocuhk/TilinGNN#1"],
    mistake=True,
    symptoms=[
        Raises(
            "AttributeError",
            r"'\w+' object has no attribute "
            r"'(_?_user_args(__)?|_?_fused_user_args(__)?|_lazy_load_hook|_?decomposed_layers|_?_?explain(__)?"
            r"|aggr_module|_(propagate|message|aggregate|edge_update)\w*_hooks)'",
            on={"torch-geometric": ">=2.0.3"},
        ),
        Raises(
            "AttributeError",
            r"'(?!Global)\w+Conv' object has no attribute '\w+'",
            through=["forward"],
            guess=True,
            on={"torch-geometric": ">=2.0.3"},
        ),
        Raises(
            "ModuleNotFoundError",
            r"No module named 'torch_geometric\.nn\.conv\.utils\.inspector'",
            through=["load", "loads"],
            guess=True,
            on={"torch-geometric": ">=2.5"},
        ),
    ],
    workaround="Load it under the release that saved it, and save `model.state_dict()`. Load that into a newly "
    "built model.",
    causes={
        "The file holds the model itself": "it was written from `model.state_dict()`",
    },
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2"},
)

# On PyG 2.0.2: pickle.dumps(SAGEConv(1, 1, bias=False), 4), with both weights set to one.
PICKLE = Path(__file__).parents[2] / "fixtures" / "layer_pyg2.0.2.pickle"


@BUG.xfail
def test_reported(cell):
    conv = pickle.loads(PICKLE.read_bytes())
    assert_close(conv(cell.tensor([[1], [3]]), cell.ids([[0], [1]])), [[1], [4]], cell)


def test_workaround(cell):
    conv = SAGEConv(1, 1, bias=False)
    conv.load_state_dict({"lin_l.weight": torch.ones(1, 1), "lin_r.weight": torch.ones(1, 1)})
    assert_close(conv(cell.tensor([[1], [3]]), cell.ids([[0], [1]])), [[1], [4]], cell)
