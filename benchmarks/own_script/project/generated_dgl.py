"""Puts small generated datasets in place of those that DGL's examples download."""

import sys
from types import SimpleNamespace

import dgl
import dgl.data.rdf
import torch
from generated import features, ids, masks, undirected


class Citations(list):
    num_classes = 4

    def __init__(self, *_, transform=None):
        graph = dgl.graph(tuple(undirected(200, 800)), num_nodes=200)
        graph.ndata.update({"feat": features(200), "label": ids(200, 4), **masks(200)})
        super().__init__([transform(graph) if transform else graph])
        self.train_idx, self.val_idx, self.test_idx = (mask.nonzero().flatten() for mask in masks(200).values())


class Molecules(list):
    dim_nfeats, gclasses = 12, 2

    def __init__(self, *_, **__):
        graphs = [dgl.graph(tuple(undirected(size, 2 * size)), num_nodes=size) for size in (ids(60, 8) + 8).tolist()]
        for graph in graphs:
            graph.ndata["attr"] = features(graph.num_nodes())
        super().__init__((graph, torch.tensor(number % 2)) for number, graph in enumerate(graphs))


class Typed(list):
    num_classes, predict_category = 4, "person"

    def __init__(self):
        sizes = {"person": 80, "topic": 50}
        relations = [(src, f"{src}_{dst}", dst) for src in sizes for dst in sizes]
        graph = dgl.heterograph(
            {each: (ids(200, sizes[each[0]]), ids(200, sizes[each[2]])) for each in relations}, sizes
        )
        graph.nodes["person"].data.update({"labels": ids(80, 4), **masks(80)})
        super().__init__([graph])


dgl.data.CoraGraphDataset, dgl.data.GINDataset, dgl.data.rdf.AIFBDataset = Citations, Molecules, Typed
dgl.data.AsNodePredDataset = lambda dataset: dataset
sys.modules["ogb"] = sys.modules["ogb.nodeproppred"] = SimpleNamespace(DglNodePropPredDataset=Citations, __spec__=None)
