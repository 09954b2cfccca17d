"""After an upgrade, a subclass of a built-in layer cannot pass `propagate` a keyword of its own.

`propagate` is now generated from the parent's `# propagate_type:` comment. In 2.5.0 `subclass_lacks_type_names` comes
first. In 2.5.2 generating fails, and the plain `propagate` stands in.
"""

import torch  # noqa: F401 (PyG evaluates the comment's types in this module)
from torch_geometric.nn import GraphConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#9772"],
    symptoms=[
        Raises(
            "TypeError",
            r"propagate\(\) got an unexpected keyword argument",
            through=["propagate"],
            on={"torch-geometric": ">=2.5.1,!=2.5.2"},
        ),
    ],
    workaround="Give the subclass a `# propagate_type:` comment of its own.",
    apis=["torch_geometric.nn.GraphConv"],
    affects=["torch_geometric.nn.GraphConv", "torch_geometric.nn.MessagePassing"],
    confirmed={"torch-geometric": "2.5.1 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.2"},
    severity="low",
    triggers=[
        Trigger(
            [
                "torch_geometric.nn.GraphConv",
                "torch_geometric.nn.GCNConv",
                "torch_geometric.nn.SAGEConv",
                "torch_geometric.nn.GATConv",
                "torch_geometric.nn.GATv2Conv",
                "torch_geometric.nn.GINConv",
                "torch_geometric.nn.GINEConv",
                "torch_geometric.nn.RGCNConv",
                "torch_geometric.nn.TransformerConv",
                "torch_geometric.nn.NNConv",
            ],
            "defines('forward')",
            data="it passes `propagate` a keyword that its parent does not",
        )
    ],
)


class Weighted(GraphConv):
    def forward(self, data):
        return self.propagate(data.edge_index, x=data.x, w=data.w)

    def message(self, x_j, w):
        return x_j * w.view(-1, 1)


class Commented(Weighted):
    # propagate_type: (x: torch.Tensor, w: torch.Tensor)
    pass


def weighted_sums(graph):
    return graph.reduced(sum, [[w * value for value in graph.x[u]] for u, w in zip(graph.src, graph.w)])


@BUG.xfail
@meets("subclass_lacks_type_names")
def test_reported(cell):
    assert_close(on_pyg.per_node(Weighted(1, 1), Graph(2, [(0, 1)], x=[[2], [3]], w=[10]), cell), [[0], [20]], cell)


@BUG.xfail
@meets("subclass_lacks_type_names")
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(on_pyg.per_node(Weighted(2, 2), graph, cell), weighted_sums(graph), cell)


@given_graphs()
def test_workaround(cell, graph):
    """The call stays: only a comment is added."""
    assert_close(on_pyg.per_node(Commented(2, 2), graph, cell), weighted_sums(graph), cell)
