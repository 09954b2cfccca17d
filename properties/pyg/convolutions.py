"""PyG's convolutions that weigh their neighbours by the graph alone."""

import torch
from torch_geometric import nn

from gnnrepro.harness.table import WIDTH, Entry, Meets, dense, each

SPARSE = ["SparseTensor", "sparse_coo", "sparse_csr", "EdgeIndex"]


def gcn(p, g, weighted=False, improved=False, add_self_loops=True, normalize=True):
    """Kipf and Welling. A node that has a loop keeps it, and gets no other."""
    a = dense.adjacency(g, g.w if weighted else None)
    if normalize:
        a = dense.symmetric(a + torch.diag((a.diag() == 0) * (2.0 if improved else 1.0)) * add_self_loops)
    return a @ p.linear("lin", g.x) + p.get("bias", 0)


GCNConv = Entry(
    "torch_geometric.nn.GCNConv",
    make=lambda **options: nn.GCNConv(WIDTH, 4, **options),
    call=lambda conv, g, weighted=False: conv(g.x, *g.weighted(g.w if weighted else None)),
    reference=gcn,
    options=[
        *each(weighted=[True], improved=[True], add_self_loops=[False], bias=[False]),
        {"improved": True, "weighted": True},
        {"normalize": False, "add_self_loops": False, "weighted": True},
    ],
    formats=SPARSE,
    meets=[
        Meets("gcn_improved_ignored", when=lambda case: case.option("improved") and not case.option("weighted")),
        Meets("gcn_sparse_doubles_self_loops", when=lambda case: case.has_self_loops, checks=SPARSE[1:3]),
    ],
)


def sage(p, g, aggr="mean", normalize=False, project=False, root_weight=True):
    x = p.linear("lin", g.x).relu() if project else g.x
    out = p.linear("lin_l", dense.into_nodes(g, x[g.src], aggr)) + (p.linear("lin_r", g.x_dst) if root_weight else 0)
    return out / out.norm(dim=1, keepdim=True) if normalize else out


SAGEConv = Entry(
    "torch_geometric.nn.SAGEConv",
    make=lambda **options: nn.SAGEConv(WIDTH, 4, **options),
    call=lambda conv, g: conv(g.feat, g.adjacency),
    reference=sage,
    options=each(aggr=["add", "max"], normalize=[True], project=[True], root_weight=[False], bias=[False]),
    local=True,
    bipartite=True,
    formats=SPARSE,
)
