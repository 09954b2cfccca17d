"""`EquilibriumAggregation` fails in half precision.

Its search starts from float32 zeros, whatever the dtype of its weights.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, meets, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"must have the same dtype|expected scalar type",
            on={"torch-geometric": ">=2.1"},
            cells=["fp16", "bf16"],
        )
    ],
    workaround="Keep this module in float32.",
    apis=["torch_geometric.nn.EquilibriumAggregation"],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[Trigger("torch_geometric.nn.EquilibriumAggregation")],
)

REPORTED = Graph(2, [(0, 1), (1, 0)], x=[[1], [2]])


def check(graph, cell, dtype):
    aggr = nn.EquilibriumAggregation(1, 1, [2], grad_iter=2).to(cell.device, dtype)

    def layer(data):
        return aggr(data.x[data.edge_index[0], :1].to(dtype), data.edge_index[1], dim_size=len(data.x))

    assert_equal(on_pyg.per_node(layer, graph, cell).isfinite(), [[True]] * graph.num_nodes, "which rows are finite")


@BUG.xfail
@meets("layer_norm_under_cpu_autocast")
def test_reported(cell):
    check(REPORTED, cell, cell.dtype)


@BUG.xfail
@meets("layer_norm_under_cpu_autocast")
@meets("equilibrium_without_elements", when=lambda graph: not all(graph.in_degrees))
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell, cell.dtype)


@meets("layer_norm_under_cpu_autocast")
def test_workaround(cell):
    """The call stays: it runs in float32."""
    check(REPORTED, cell, torch.float32)
