"""After an upgrade, a layer's `propagate` refuses a keyword that its `# propagate_type:` comment leaves out.

The comment used to matter only to TorchScript. Now every layer gets a `propagate` that is generated from it.
"""

import torch  # noqa: F401 (PyG evaluates the comment's types in this module)
from torch_geometric.nn import MessagePassing

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9772",
    related=["pyg-team/pytorch_geometric#9551"],
    symptoms=[
        Raises("TypeError", r"propagate\(\) got an unexpected keyword argument", on={"torch-geometric": ">=2.5"})
    ],
    workaround="Delete the comment, or list every keyword in it.",
    apis=["torch_geometric.nn.MessagePassing.propagate"],
    confirmed={"torch-geometric": "2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2 2.3.1 2.4.0"},
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.nn.MessagePassing.propagate",
            data="the layer has a `# propagate_type:` comment that leaves out one of the keywords",
        )
    ],
)


class Uncommented(MessagePassing):
    def forward(self, data):
        return self.propagate(data.edge_index, x=data.x, w=data.w)

    def message(self, x_j, w):
        return x_j * w.view(-1, 1)


class Stale(Uncommented):
    def forward(self, data):
        # propagate_type: (x: torch.Tensor)
        return self.propagate(data.edge_index, x=data.x, w=data.w)


def weighted_sums(graph):
    return graph.reduced(sum, [[w * value for value in graph.x[u]] for u, w in zip(graph.src, graph.w)])


@BUG.xfail
def test_reported(cell):
    assert_close(on_pyg.per_node(Stale(), Graph(2, [(0, 1)], x=[[2], [3]], w=[10]), cell), [[0], [20]], cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(on_pyg.per_node(Stale(), graph, cell), weighted_sums(graph), cell)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(on_pyg.per_node(Uncommented(), graph, cell), weighted_sums(graph), cell)
