"""Graphs that DGL saved load again, whole. In a gate, the baseline saves them and the candidate loads them."""

import pickle
from pathlib import Path

import dgl
import torch

from gnnrepro.harness import Graph, HeteroGraph, assert_equal, meets, needs, on_dgl, only, saved_file

PLAIN = Graph(5, [(3, 1), (0, 0), (1, 2), (3, 1), (2, 0)])
TYPED = HeteroGraph(
    {"a": 3, "b": 2}, {("a", "r", "a"): [], ("a", "s", "b"): [(2, 1), (0, 1)], ("b", "u", "a"): [(1, 0)]}
)


def graphs(cell):
    return [on_dgl.whole(PLAIN, cell), on_dgl.whole(PLAIN, cell).int(), on_dgl.whole(TYPED, cell)]


def contents(g):
    nodes = {kind: (g.num_nodes(kind), dict(g.nodes[kind].data)) for kind in g.ntypes}
    edges = {key: (g.edges(etype=key), dict(g.edges[key].data)) for key in g.canonical_etypes}
    return [str(g.idtype), nodes, edges]


@only(cpu="A file holds no device.", fp32="Nothing is computed.", full="Nothing is sampled.")
@needs("dgl.dataloading")
def test_save_graphs(cell):
    labels = {"y": torch.tensor([2, 0, 1])}
    loaded, loaded_labels = dgl.load_graphs(saved_file("dgl.bin", lambda to: dgl.save_graphs(to, graphs(cell), labels)))
    assert_equal([*map(contents, loaded), loaded_labels], [*map(contents, graphs(cell)), labels], "what was loaded")


@only(cpu="A file holds no device.", fp32="Nothing is computed.", full="Nothing is sampled.")
@needs("dgl.dataloading")
@meets("old_pickle_heterograph")
def test_pickle(cell):
    made = [*graphs(cell), dgl.batch([on_dgl.whole(PLAIN, cell)] * 2)]
    loaded = pickle.loads(
        Path(saved_file("dgl.pickle", lambda to: Path(to).write_bytes(pickle.dumps(made, 4)))).read_bytes()
    )
    assert_equal(list(map(contents, loaded)), list(map(contents, made)), "what was loaded")
    assert_equal(loaded[-1].batch_num_nodes(), [5, 5], "the batch's sizes")
