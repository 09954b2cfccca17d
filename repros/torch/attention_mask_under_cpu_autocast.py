"""Under a CPU's autocast, `MultiheadAttention` fails if it is given a padding mask and asked for no weights.

The mask is made in the dtype of the input, and the projected query is lowered. PyG's set transformers call it in this
way.
"""

from statistics import mean

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#99012",
    symptoms=[
        Raises(
            "RuntimeError",
            r"Expected attn_mask dtype to be bool or to match",
            on={"torch": ">=2.0,<2.2"},
            cells=["cpu-amp"],
        )
    ],
    workaround="Turn autocast off around the attention.",
    severity="low",
    apis=["torch.nn.MultiheadAttention"],
    affects=[
        "torch.nn.MultiheadAttention",
        "torch_geometric.nn.GPSConv",
        "torch_geometric.nn.GraphMultisetTransformer",
        "torch_geometric.nn.PatchTransformerAggregation",
        "torch_geometric.nn.SetTransformerAggregation",
    ],
    triggers=[
        Trigger(
            "torch.nn.MultiheadAttention",
            "call.key_padding_mask != None and call.need_weights == False",
        ),
        Trigger(
            [
                "torch_geometric.nn.GPSConv",
                "torch_geometric.nn.GraphMultisetTransformer",
                "torch_geometric.nn.SetTransformerAggregation",
            ],
        ),
    ],
    related=["pytorch/pytorch#111276"],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    confirmed={"torch": "2.0.1 2.1.2"},
    clean={"torch": "2.2.1 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)

REPORTED = Graph(2, [(0, 1)], x=[[1, 2], [3, 4]])


def check(graph, cell, autocast):
    """Each node attends equally to itself and to its neighbours, and all other nodes are masked."""
    attention = cell.place(torch.nn.MultiheadAttention(2, 1, bias=False))
    attention.in_proj_weight.data.copy_(torch.cat([torch.zeros(4, 2), torch.eye(2)]))
    attention.out_proj.weight.data.copy_(torch.eye(2))

    def layer(data):
        count, (source, destination) = len(data.x), data.edge_index
        mask = torch.eye(count, device=cell.device) == 0
        mask[destination, source] = False
        keys = data.x[:, None].repeat(1, count, 1)
        with cell.autocast(enabled=autocast):
            return attention(data.x[None], keys, keys, key_padding_mask=mask, need_weights=False)[0][0]

    attended = Graph(graph.num_nodes, list({*graph.edges, *zip(graph.nodes, graph.nodes)}), graph.x)
    assert_close(on_pyg.per_node_in_torch(layer, graph, cell), attended.reduced(mean), cell, scale=4)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, autocast=True)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, autocast=True)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: autocast is off around it."""
    check(graph, cell, autocast=False)
