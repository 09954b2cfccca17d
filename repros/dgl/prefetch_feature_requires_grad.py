"""A sampler that prefetches a feature which requires grad raises, so the input's gradient is out of reach.

The loader gathers prefetched rows with `index_select(..., out=)`, which autograd refuses. The whole graph, and a
loader that does not prefetch, give the gradient.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source='DGL forum, "How to get input feature gradient with dataloader"',
    symptoms=[
        Raises(
            "RuntimeError",
            r"index_select\(\): functions with out=\.\.\. arguments don't support automatic differentiation",
            on={"dgl": ">=0.8"},
            cells=["sampled"],
        )
    ],
    workaround="Leave the feature out of prefetch_node_feats, and index it with the input nodes of each batch.",
    severity="low",
    apis=["dgl.dataloading.NeighborSampler(prefetch_node_feats)", "dgl.dataloading.DataLoader"],
    triggers=[
        Trigger(
            "dgl.dataloading.NeighborSampler", "prefetch_node_feats != None", data="a prefetched feature requires grad"
        )
    ],
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

REPORTED = Graph(4, [(0, 1), (2, 0), (0, 3), (1, 2), (1, 0), (0, 2), (3, 0), (2, 1)])


def prefetching():
    return dgl.dataloading.NeighborSampler([-1], prefetch_node_feats=["x"])


def plain():
    return dgl.dataloading.NeighborSampler([-1])


def input_gradient(graph, cell, sampler):
    """Of the sum of all messages, which is each node's out-degree."""
    x = torch.tensor(graph.x, dtype=cell.dtype, requires_grad=True)
    g = on_dgl.structure(graph)
    g.ndata["x"] = x
    if cell.sampled:
        prefetch = sampler.prefetch_node_feats
        loader = dgl.dataloading.DataLoader(g, g.nodes(), sampler, batch_size=2, device=cell.device)
        batches = [(block, block.srcdata["x"] if prefetch else x[nodes.cpu()]) for nodes, _, (block,) in loader]
    else:
        batches = [(g.to(cell.device), x)]
    sum(dgl.ops.copy_u_sum(block, rows.to(cell.device)).sum() for block, rows in batches).backward()
    return x.grad[:, 0]


@BUG.xfail
def test_reported(cell):
    assert_close(input_gradient(REPORTED, cell, prefetching()), [3, 2, 2, 1], cell, "the gradient")


@BUG.xfail
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(input_gradient(graph, cell, prefetching()), graph.out_degrees, cell, "the gradient")


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(input_gradient(graph, cell, plain()), graph.out_degrees, cell, "the gradient")
