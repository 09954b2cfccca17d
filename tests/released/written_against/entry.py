"""An entry of the table that someone else wrote. It is never edited."""

from torch_geometric import nn

from gnnrepro.harness.table import WIDTH, Case, Entry, dense, each

GraphConv = Entry(
    "torch_geometric.nn.GraphConv",
    make=lambda **options: nn.GraphConv(WIDTH, 2, **options),
    call=lambda conv, g: conv(g.x, g.edge_index),
    reference=lambda p, g: p.linear("lin_rel", dense.adjacency(g) @ g.x) + p.linear("lin_root", g.x),
    options=each(bias=[False]),
    where=lambda case: case.is_simple and case.edges,
    cases=[Case(2, [(0, 1)])],
    local=True,
    only={"cpu": "It is the same everywhere.", "fp32": "It is the same in any precision."},
)
