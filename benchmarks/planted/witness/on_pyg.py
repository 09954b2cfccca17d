"""What the calls in pyg.txt can name."""

import torch
from torch_geometric import EdgeIndex, loader, nn, transforms, utils
from torch_geometric.data import Batch, Data, HeteroData
from torch_sparse import SparseTensor

from . import tensors
from .tensors import BIPARTITE_DST, DST, MULTI_DST, MULTI_SRC, SRC, feature, noise, rows

FOLLOWS, PLAYS, PLAYED_BY = ("user", "follows", "user"), ("user", "plays", "game"), ("game", "played_by", "user")
# Two graphs, of 3 nodes and 4.
_BATCHED = [[0, 1, 2, 0, 1, 3, 4, 5, 6, 3, 5, 4, 6, 2, 3, 5], [1, 2, 0, 2, 0, 4, 5, 6, 3, 5, 4, 3, 5, 1, 6, 3]]


class Difference(nn.MessagePassing):
    """A layer of one's own, as the tutorial writes it."""

    def forward(self, x, edge_index, size=None):
        return self.propagate(edge_index, x=x, size=size)

    def message(self, x_i, x_j):
        return x_j - 0.5 * x_i


class CustomPropagate(Difference):
    """PyG generates no code for a layer that overrides `propagate`, so the method in its source runs."""

    def propagate(self, edge_index, size=None, **kwargs):
        return nn.MessagePassing.propagate(self, edge_index, size, **kwargs)


class TwoLayers(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.SAGEConv(4, 4), nn.GraphConv(4, 3)

    def forward(self, x, edge_index):
        return self.second(self.first(x, edge_index).tanh(), edge_index)


def _data(name, edges, nodes=7, make=feature):
    count = len(edges[0])
    data = Data(make(f"{name}.x", nodes, 4), torch.tensor(edges), make(f"{name}.e", count, 2), torch.arange(nodes) % 3)
    return data.update({"pos": make(f"{name}.pos", nodes, 3), "edge_weight": make(f"{name}.w", count).abs() + 0.2})


def _hetero(name="hetero"):
    data = HeteroData(user={"x": feature(f"{name}.user", 7, 4)}, game={"x": feature(f"{name}.game", 5, 4)})
    for kind, edges in {FOLLOWS: [SRC, DST], PLAYS: [SRC, BIPARTITE_DST], PLAYED_BY: [BIPARTITE_DST, SRC]}.items():
        data[kind].edge_index, data[kind].edge_attr = torch.tensor(edges), feature(f"{name}.{kind[1]}", 16, 2)
    return data


def _parts():
    small, pair = [[0, 1, 2, 0], [1, 2, 0, 2]], [[0, 1, 1], [1, 0, 1]]
    return [_data("first", small, 3), _data("second", [SRC, DST]), _data("third", pair, 2)]


def edges(edge_index, *rest):
    """Edges in no order, each with its attributes; then whatever else came with them."""
    own = [torch.is_tensor(part) and part.shape[:1] == edge_index.shape[1:] for part in rest]
    columns = [part for part, is_own in zip(rest, own, strict=True) if is_own]
    return [rows(edge_index.t(), *columns), [part for part, is_own in zip(rest, own, strict=True) if not is_own]]


def plain(value):
    if isinstance(value, SparseTensor):
        return value.to_dense()
    if not isinstance(value, Data | HeteroData):
        return value
    stores = {str(store._key): _plain_store(store.to_dict()) for store in value.stores}
    return {**stores, "nodes": [store.num_nodes for store in value.node_stores]}


def _plain_store(fields):
    fields.pop("num_nodes", None)  # Stored or inferred, it is the same number to a user.
    if "edge_index" not in fields:
        return fields
    on_edges = sorted(key for key in fields if key.startswith("edge_") and "label" not in key and key != "edge_index")
    return [edges(fields.pop("edge_index"), *map(fields.pop, on_edges)), on_edges, fields]


def sampled(batch):
    """A loader's batch by the original ids: the seeds come first, and all else is in no order."""
    seen = {}
    for store in batch.node_stores:
        seeds = [store.n_id[: store.batch_size], store.input_id] if "batch_size" in store else []
        seen[f"nodes {store._key}"] = [rows(store.n_id, store.x), seeds]
    for store in batch.edge_stores:
        src, dst = (batch[store._key[end]].n_id if store._key else batch.n_id for end in (0, 2))
        columns = [store[key] for key in ("e_id", "edge_attr") if key in store]
        seen[f"edges {store._key}"] = [rows(src[store.edge_index[0]], dst[store.edge_index[1]], *columns)]
        if "edge_label_index" in store:
            row, col = store.edge_label_index
            seen[f"labels {store._key}"] = [src[row], dst[col], store.get("edge_label"), store.input_id]
    return seen


TOOLS = {
    **tensors.TOOLS,
    **{"nn": nn, "utils": utils, "transforms": transforms, "loader": loader, "Batch": Batch, "Data": Data},
    **{"Difference": Difference, "CustomPropagate": CustomPropagate, "TwoLayers": TwoLayers},
    **{"edges": edges, "sampled": sampled, "FOLLOWS": FOLLOWS, "PLAYS": PLAYS, "PLAYED_BY": PLAYED_BY},
}
INPUTS = {
    **tensors.INPUTS,
    "ei": lambda: torch.tensor([SRC, DST]),
    "multi": lambda: torch.tensor([MULTI_SRC, MULTI_DST]),
    "bipartite": lambda: torch.tensor([SRC, BIPARTITE_DST]),
    "batched": lambda: torch.tensor(_BATCHED),
    "batch": lambda: torch.tensor([0, 0, 0, 1, 1, 1, 1]),
    "index": lambda: torch.tensor([0, 0, 0, 1, 1, 1, 1, 1, 3, 4, 4, 4, 4, 4, 4, 4]),
    "ptr": lambda: torch.tensor([0, 3, 8, 8, 9, 16]),
    "adj_t": lambda: SparseTensor.from_edge_index(torch.tensor([DST, SRC]), noise("adj", 16).abs() + 0.2, (7, 7)),
    "csr": lambda: utils.to_torch_csr_tensor(torch.tensor([DST, SRC]), noise("adj", 16).abs() + 0.2, 7),
    "coo": lambda: utils.to_torch_coo_tensor(torch.tensor([DST, SRC]), noise("adj", 16).abs() + 0.2, 7),
    "by_column": lambda: EdgeIndex([SRC, DST], sparse_size=(7, 7)).sort_by("col")[0],
    "data": lambda: _data("data", [SRC, DST]),
    "fixed": lambda: _data("data", [SRC, DST], make=noise),  # For what takes no gradient.
    "multi_data": lambda: _data("multi", [MULTI_SRC, MULTI_DST]),
    "bare": lambda: Data(feature("x", 7, 4), torch.tensor([SRC, DST])),
    "parts": _parts,
    "hetero": _hetero,
    "hetero2": lambda: _hetero("hetero2"),
    "seeds": lambda: torch.tensor([4, 1, 6]),
}
