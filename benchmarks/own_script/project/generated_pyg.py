"""Puts small generated datasets in place of those that PyG's examples download."""

import torch
from generated import begin, features, ids, masks, undirected
from torch_geometric import datasets
from torch_geometric.data import Data, HeteroData, InMemoryDataset


def dataset_of(make):
    class Generated(InMemoryDataset):
        num_classes = 4

        def __init__(self, *_, transform=None, **__):
            super().__init__(None, transform)
            begin()
            self.data, self.slices = self.collate(make())

    return Generated


def citations(nodes=200):
    return [Data(x=features(nodes), edge_index=undirected(nodes, 4 * nodes), y=ids(nodes, 4), **masks(nodes))]


def molecules():
    sizes = (ids(80, 8) + 8).tolist()
    return [Data(x=features(size), edge_index=undirected(size, 2 * size), y=ids(1, 4)) for size in sizes]


def typed(labelled, relations, featureless=""):
    data, sizes = HeteroData(), {name: 60 + 10 * len(name) for relation in relations for name in relation[::2]}
    for name, size in sizes.items():
        data[name].update({"num_nodes": size} if name == featureless else {"x": features(size, 4 + len(name))})
    data[labelled].update({"y": ids(sizes[labelled], 4), **masks(sizes[labelled])})
    for src, name, dst in relations:
        data[src, name, dst].edge_index = torch.stack([ids(300, sizes[src]), ids(300, sizes[dst])])
    return [data]


_DBLP = [(a, "to", b) for other in ("author", "conference") for a, b in ((other, "paper"), ("paper", other))]
datasets.Planetoid = dataset_of(citations)
datasets.Reddit = dataset_of(lambda: citations(400))
datasets.TUDataset = dataset_of(molecules)
datasets.DBLP = dataset_of(lambda: typed("author", _DBLP, featureless="conference"))
datasets.OGB_MAG = dataset_of(lambda: typed("paper", [("author", "writes", "paper"), ("paper", "cites", "paper")]))
