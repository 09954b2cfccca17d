"""On torch 1, `GATConv` asks for torch-scatter if the graph is a CSR matrix or a sorted `EdgeIndex`.

Given both `index` and `ptr`, `softmax` prefers `ptr` since PyG 2.6, though torch 1 has no kernel for it.
"""

import itertools
import math

from torch_geometric.utils import softmax

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "ImportError",
            r"'segment' requires the 'torch-scatter' package",
            through=["softmax"],
            on={"torch-geometric": ">=2.6", "torch": "<2.0"},
            without=["torch-scatter", "pyg-lib"],
        )
    ],
    workaround="Pass a plain `edge_index`, so that there is no `ptr`.",
    apis=["torch_geometric.utils.softmax"],
    affects=["torch_geometric.utils.softmax", "torch_geometric.nn.GATConv"],
    requires={"torch-geometric": ">=2.5"},  # Until then `ptr` always needed torch-scatter.
    confirmed={"torch-geometric": "2.6.1", "torch": "1.12.1 1.13.1"},
    clean={"torch-geometric": "2.5.2", "torch": "2.4.1"},
    severity="low",
    triggers=[
        Trigger("torch_geometric.utils.softmax", "ptr is not None"),
        Trigger(
            "torch_geometric.nn.GATConv",
            data="the graph is a CSR matrix or a sorted `EdgeIndex`",
            beside=[
                "torch_geometric.EdgeIndex",
                "torch_geometric.utils.to_torch_csr_tensor",
                "torch.sparse_csr_tensor",
                "torch.Tensor.to_sparse_csr",
            ],
        ),
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 0), (1, 1)], w=[3, 3, 1])


def by_destination(graph, cell):
    """The edges' weights as scores, their `index` and `ptr`, and the right softmax."""
    data, graph = on_pyg.loaded(graph, cell)
    dst, order = data.edge_index[1].sort()
    totals = graph.reduced(sum, [[math.exp(w)] for w in graph.w])
    right = [math.exp(graph.w[edge]) / totals[graph.dst[edge]][0] for edge in order.tolist()]
    return data.w[order], dst, cell.ids([0, *itertools.accumulate(graph.in_degrees)]), right


@BUG.xfail
def test_reported(cell):
    scores, index, ptr, right = by_destination(REPORTED, cell)
    assert_close(softmax(scores, index, ptr), right, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    scores, index, _, right = by_destination(graph, cell)
    assert_close(softmax(scores, index), right, cell)
