"""Every public layer of the installed DGL is in the table, or is excluded here with a reason."""

import inspect

import torch
from dgl.nn import pytorch as nn

from gnnrepro.harness import only
from gnnrepro.harness.table.completeness import check_complete

EXPLAINER = "It optimises or searches for a mask, with random numbers."
WALKS = "It gives a loss on random walks and random negatives."
CUGRAPH = "It needs pylibcugraphops, which no stack has, and a GPU."
EXCLUDED = {
    "GNNExplainer": EXPLAINER,
    "HeteroGNNExplainer": EXPLAINER,
    "PGExplainer": EXPLAINER,
    "HeteroPGExplainer": EXPLAINER,
    "SubgraphX": EXPLAINER,
    "HeteroSubgraphX": EXPLAINER,
    "DeepWalk": WALKS,
    "MetaPath2Vec": WALKS,
    "CuGraphGATConv": CUGRAPH,
    "CuGraphRelGraphConv": CUGRAPH,
    "CuGraphSAGEConv": CUGRAPH,
    "BiasedMultiheadAttention": "Only DGL 1.0 has this name, for BiasedMHA.",
    "LaplacianPosEnc": "Only DGL 1.0 has this name, for LapPosEncoder.",
}


@only(cpu="It lists names alone.", fp32="It lists names alone.", full="It lists names alone.")
def test_every_layer_is_in_the_table(cell):
    classes = [(name, found) for name, found in inspect.getmembers(nn, inspect.isclass) if not name.startswith("_")]
    check_complete(
        (f"dgl.nn.pytorch.{name}" for name, found in classes if issubclass(found, torch.nn.Module)), EXCLUDED
    )
