"""Graphs that PyG saved load again, whole. In a gate, the baseline saves them and the candidate loads them."""

import inspect

import torch
from torch_geometric.data import Batch

from gnnrepro.harness import Graph, HeteroGraph, assert_equal, meets, on_pyg, only, saved_file

PLAIN = Graph(4, [(3, 1), (0, 0), (1, 2), (3, 1), (2, 0)])
TYPED = HeteroGraph(
    {"a": 3, "b": 2}, {("a", "r", "a"): [], ("a", "s", "b"): [(2, 1), (0, 1)], ("b", "u", "a"): [(1, 0)]}
)
# That the default refuses a graph since torch 2.6 is the report load_data_weights_only.
TRUSTING = {"weights_only": False} if "weights_only" in inspect.signature(torch.load).parameters else {}


def loaded(name, data):
    return torch.load(saved_file(name, lambda path: torch.save(data, path)), **TRUSTING)


@only(cpu="A file holds no device.", fp32="Nothing is computed.", full="Nothing is sampled.")
def test_data(cell):
    for name, graph in {"pyg-plain.pt": PLAIN, "pyg-typed.pt": TYPED}.items():
        data = on_pyg.whole(graph, cell)
        again = loaded(name, data)
        assert_equal([again.num_nodes, again.clone().to_dict()], [data.num_nodes, data.to_dict()], "what was loaded")


@only(cpu="A file holds no device.", fp32="Nothing is computed.", full="Nothing is sampled.")
@meets("batch_pickle")
def test_batch(cell):
    graphs = [on_pyg.whole(graph, cell) for graph in (PLAIN, Graph(2, [(1, 0)]))]
    parts = loaded("pyg-batch.pt", Batch.from_data_list(graphs)).to_data_list()
    assert_equal([part.to_dict() for part in parts], [graph.to_dict() for graph in graphs], "the batch's graphs")
