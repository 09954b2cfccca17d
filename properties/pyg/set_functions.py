"""PyG's aggregations that apply networks of the user's own to each element or set."""

from torch_geometric import nn

from gnnrepro.harness.table import WIDTH, Entry, dense
from properties.pyg._layers import OUT, perceived, perceptron
from properties.pyg._sets import SOFTMAX_BY_PTR, THROUGH_PTR, aggregated, is_small


def network(kind, inputs, outputs):
    """PyG's own MLP is called in another way than any other module."""
    return {"torch": perceptron, "pyg": lambda *sizes: nn.MLP(list(sizes)), None: lambda *_: None}[kind](
        inputs, outputs
    )


def applied(p, kind, names, x):
    if kind == "pyg":
        return p.linear(tuple(f"{name}.lins.0" for name in names), x)
    return perceived(p, names[0], x) if kind else x


def attentional(p, rows, index, count, gate="torch", values=None):
    scores = applied(p, gate, ("gate_nn", "gate_mlp"), rows)
    return dense.reduced(dense.softmax(scores, index) * applied(p, values, ("nn", "mlp"), rows), index, count)


AttentionalAggregation = Entry(
    "torch_geometric.nn.AttentionalAggregation",
    make=lambda gate="torch", values=None: nn.AttentionalAggregation(
        network(gate, WIDTH, OUT if values == "pyg" else 1), network(values, WIDTH, OUT)
    ),
    call=lambda aggr, g, by="index": aggregated(aggr, g, g.e, by),
    reference=lambda p, g, gate="torch", values=None: attentional(p, g.e, g.dst, g.num_dst, gate, values),
    options=[{"values": "torch", "by": "ptr"}, {"gate": "pyg", "values": "pyg"}],
    needs={"values=pyg": "torch-geometric>=2.2"},  # Until then a gate was one number.
    where=is_small,
    meets=[SOFTMAX_BY_PTR, *THROUGH_PTR],
)

GlobalAttention = Entry(
    "torch_geometric.nn.GlobalAttention",
    make=lambda: nn.GlobalAttention(perceptron(WIDTH, 1), perceptron(WIDTH)),
    call=lambda pool, g: pool(g.x, g.batch, g.num_graphs + 1)[:-1],
    reference=lambda p, g: attentional(p, g.x, g.batch, g.num_graphs, values="torch"),
    rows="graphs",
    where=is_small,
)


def deep_sets(p, g, kind="torch"):
    sums = dense.into_nodes(g, applied(p, kind, ("local_nn", "local_mlp"), g.e))
    return applied(p, kind, ("global_nn", "global_mlp"), sums)


DeepSetsAggregation = Entry(
    "torch_geometric.nn.DeepSetsAggregation",
    make=lambda kind="torch": nn.DeepSetsAggregation(network(kind, WIDTH, OUT), network(kind, OUT, 2)),
    call=lambda aggr, g, by="index": aggregated(aggr, g, g.e, by),
    reference=deep_sets,
    options=[{"kind": "pyg"}, {"kind": None, "by": "ptr"}],
    needs={"kind=None": "torch-geometric>=2.5"},
    where=is_small,
    meets=THROUGH_PTR,
)
