"""`PatchTransformerAggregation` ignores the last elements of the largest sets.

The padded length is rounded down to a whole number of patches, where it has to be rounded up. Which elements are lost
depends on the other sets of the batch.
"""

import math

import torch
from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.6"})],
    workaround="Pass max_num_elements, as a multiple of the patch size that holds every set.",
    apis=["torch_geometric.nn.PatchTransformerAggregation"],
    confirmed={"torch-geometric": "2.6.1 2.7.0 2.8.1"},
    severity="high",
    triggers=[
        Trigger(
            "torch_geometric.nn.PatchTransformerAggregation",
            "patch_size > 2 and call.max_num_elements is None",
            data="the largest set leaves two or more places of its last patch empty",
        )
    ],
)

REPORTED = Graph(4, [(0, 0), (1, 0), (2, 0), (3, 0)], x=[[1], [2], [3], [4]])


def fills_a_patch(graph):
    return max(graph.in_degrees) > 1


def elements_read(graph, cell, most=None):
    data, _ = on_pyg.loaded(graph, cell)
    dst, order = data.edge_index[1].sort()
    x = data.x[data.edge_index[0][order], :1].requires_grad_()
    aggr = cell.place(nn.PatchTransformerAggregation(1, 1, 3, 4))
    out = aggr(x, dst, max_num_elements=most)
    return (torch.autograd.grad(out.sum(), x)[0][:, 0] != 0).tolist()


@BUG.xfail
def test_reported(cell):
    assert_equal(elements_read(REPORTED, cell), [True] * 4)


@BUG.xfail(when=lambda graph: max(graph.in_degrees) % 3 == 1)
@given_graphs(REPORTED, where=fills_a_patch)
def test_any_graph(cell, graph):
    assert_equal(elements_read(graph, cell), [True] * len(graph.edges))


@given_graphs(REPORTED, where=fills_a_patch)
def test_workaround(cell, graph):
    assert_equal(elements_read(graph, cell, most=3 * math.ceil(max(graph.in_degrees) / 3)), [True] * len(graph.edges))
