"""DGL's convolutions that weigh their neighbours by the graph alone."""

from dgl.nn import pytorch as nn

from gnnrepro.harness.table import WIDTH, Entry, dense, each


def graph_conv(p, g, norm="both", weighted=False):
    """Degrees count edges, whatever their weights, and are at least 1."""
    counts = dense.adjacency(g)
    into, out_of = counts.sum(1, keepdim=True).clamp(min=1), counts.sum(0).clamp(min=1)
    divisor = {"both": (into * out_of).sqrt(), "right": into, "left": out_of, "none": 1}[norm]
    return dense.adjacency(g, g.w if weighted else None) / divisor @ g.x @ p["weight"] + p.get("bias", 0)


GraphConv = Entry(
    "dgl.nn.pytorch.GraphConv",
    make=lambda width=4, **options: nn.GraphConv(WIDTH, width, allow_zero_in_degree=True, **options),
    call=lambda conv, g, weighted=False: conv(g.dgl, g.feat, edge_weight=g.w if weighted else None),
    reference=graph_conv,
    options=each(norm=["right", "left", "none"], weighted=[True], width=[2], bias=[False]),
    needs={"norm=left": "dgl>=0.7"},
    bipartite=True,
)


def sage(p, g, aggregator_type="mean"):
    if aggregator_type == "pool":
        neighbours = dense.into_nodes(g, p.linear("fc_pool", g.x).relu()[g.src], "max")
    else:
        neighbours = dense.into_nodes(g, g.x[g.src], "mean")
    return p.linear("fc_neigh", neighbours) + p.linear("fc_self", g.x_dst) + p.get("bias", 0)


SAGEConv = Entry(
    "dgl.nn.pytorch.SAGEConv",
    make=lambda aggregator_type="mean", **options: nn.SAGEConv(WIDTH, 4, aggregator_type, **options),
    call=lambda conv, g: conv(g.dgl, g.feat),
    reference=sage,
    options=each(aggregator_type=["pool"], feat_drop=[0.5]),
    local=True,
    bipartite=True,
)

HeteroGraphConv = Entry(
    "dgl.nn.pytorch.HeteroGraphConv",
    make=lambda: nn.HeteroGraphConv({name: nn.SAGEConv(WIDTH, 4, "mean") for name in "rstuv"}),
    call=lambda conv, g: g.typed.join_nodes(conv(g.typed.dgl, g.typed.x), 4),
    local=True,
)
