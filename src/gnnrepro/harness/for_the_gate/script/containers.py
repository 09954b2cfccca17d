"""Taking apart what modules are given and return, and putting it together again with other parts."""

from __future__ import annotations

import copy
import sys
from typing import Any, Callable, Dict, Mapping, NamedTuple

import torch

Parts = Dict[str, Any]
_LONGEST_LIST = 1024
_MOST_EDGES = 2**24  # Listing more would take more memory than the script does.


class Opened(NamedTuple):
    parts: Parts
    remake: Callable[[Parts], Any]  # Leaves the original as it is.
    is_plain: bool = False  # A list or the like, which nobody minds being handed a copy of.


def is_dense(value: Any) -> bool:
    is_tensor = isinstance(value, torch.Tensor) and value.layout == torch.strided and not is_lazy(value)
    return is_tensor and not any(getattr(value, odd, False) for odd in ("is_meta", "is_nested", "is_quantized"))


def is_lazy(value: Any) -> bool:
    return type(value).__name__.startswith("Uninitialized")


def open_up(value: Any) -> Opened | None:
    """None for what has no parts that could be compared."""
    classes = {f"{cls.__module__.partition('.')[0]}.{cls.__name__}" for cls in type(value).__mro__}
    if isinstance(value, torch.Tensor):
        return None if value.layout == torch.strided or value.requires_grad else _sparse(value)
    if "torch_geometric.BaseData" in classes:
        return _data(value)
    if classes & {"dgl.DGLGraph", "dgl.DGLHeteroGraph"}:
        return _graph(value) if hasattr(value, "canonical_etypes") else None
    if "torch_sparse.SparseTensor" in classes:
        return _sparse_tensor(value)
    if "dgl.SparseMatrix" in classes:
        return _sparse_matrix(value)
    if "numpy.ndarray" in classes:
        is_numeric = value.dtype.name in ("bool", "uint8", "int32", "int64", "float32", "float64")
        return Opened({"array": torch.from_numpy(value)}, lambda new: new["array"].numpy()) if is_numeric else None
    if isinstance(value, (list, tuple)):
        return _sequence(value) if len(value) <= _LONGEST_LIST else None
    if isinstance(value, dict):
        return _mapping(value) if len(value) <= _LONGEST_LIST else None
    return None if callable(value) or isinstance(value, type(sys)) else _object(value)


def _label(key: Any) -> str:
    return "__".join(map(str, key)) if isinstance(key, tuple) else str(key)


def _sequence(value: Any) -> Opened:
    labels = getattr(value, "_fields", None) or list(map(str, range(len(value))))

    def remake(new: Parts) -> Any:
        items = [new[label] for label in labels]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)

    return Opened(dict(zip(labels, value)), remake, True)


def _mapping(value: Any) -> Opened:
    keys = {_label(key): key for key in value}

    def remake(new: Parts) -> Any:
        made = copy.copy(value)
        for label, part in new.items():
            made[keys.get(label, label)] = part
        return made

    return Opened({label: value[key] for label, key in keys.items()}, remake, True)


def _object(value: Any) -> Opened | None:
    """Such as a dataclass that holds a batch."""
    held = getattr(value, "__dict__", {})
    parts = {name: part for name, part in held.items() if isinstance(part, (torch.Tensor, list, tuple, dict, int))}
    parts.update({name: part for name, part in held.items() if hasattr(type(part), "num_nodes")})
    if all(isinstance(part, int) for part in parts.values()):
        return None

    def remake(new: Parts) -> Any:
        made = copy.copy(value)
        vars(made).update(new)
        return made

    return Opened(parts, remake)


def _data(data: Any) -> Opened:
    prefixes = [f"{_label(store._key)}." if store._key else "" for store in data.stores]
    parts = {prefix + key: part for prefix, store in zip(prefixes, data.stores) for key, part in store.items()}
    if "_num_graphs" in vars(data.stores[0]):
        parts["num_graphs"] = data.stores[0]._num_graphs

    def remake(new: Parts) -> Any:
        made = copy.copy(data)
        stores = dict(zip(prefixes, made.stores))
        for label, part in new.items():
            prefix = max((each for each in prefixes if label.startswith(each)), key=len)
            if label == "num_graphs" and "_num_graphs" in vars(data.stores[0]):
                made.stores[0]._num_graphs = part
            else:
                stores[prefix][label[len(prefix) :]] = part
        return made

    return Opened(parts, remake)


def _graph(graph: Any) -> Opened:
    dgl: Any = sys.modules["dgl"]
    sides = {"src": graph.srctypes, "dst": graph.dsttypes} if graph.is_block else {"": graph.ntypes}
    has_types = len(graph.canonical_etypes) > 1 or any(len(types) > 1 for types in sides.values())
    nodes = {(side, name): f"{name}." * has_types + side for side, types in sides.items() for name in types}
    edges = {relation: f"{_label(relation)}." * has_types for relation in graph.canonical_etypes}

    def frames_of(g: Any) -> dict[str, Any]:
        found = {
            f"{at}{'' if side else 'n'}data.": getattr(g, f"{side}nodes")[name].data
            for (side, name), at in nodes.items()
        }
        return {**found, **{f"{at}edata.": g.edges[relation].data for relation, at in edges.items()}}

    structure = {
        f"{at}nodes": getattr(graph, f"number_of_{side}{'_' * bool(side)}nodes")(name)
        for (side, name), at in nodes.items()
    }
    for relation, at in edges.items():
        count = graph.number_of_edges(relation)
        structure[f"{at}edges"] = torch.stack(graph.edges(etype=relation)) if count <= _MOST_EDGES else count
    if not graph.is_block and graph.batch_size > 1:
        structure.update({f"{at}batch_num_nodes": graph.batch_num_nodes(name) for (_, name), at in nodes.items()})
        structure.update({f"{at}batch_num_edges": graph.batch_num_edges(relation) for relation, at in edges.items()})

    def rebuilt(new: Parts) -> Any:
        ends = {relation: tuple(new[f"{at}edges"]) for relation, at in edges.items()}
        counts = [{name: new[f"{nodes[side, name]}nodes"] for name in types} for side, types in sides.items()]
        made = (dgl.create_block if graph.is_block else dgl.heterograph)(ends, *counts, graph.idtype, graph.device)
        if any(label.endswith("batch_num_nodes") for label in new):
            made.set_batch_num_nodes({name: new[f"{at}batch_num_nodes"] for (_, name), at in nodes.items()})
            made.set_batch_num_edges({relation: new[f"{at}batch_num_edges"] for relation, at in edges.items()})
        return made

    def remake(new: Parts) -> Any:
        is_same = _are_same(structure, new)
        made = graph.local_var() if is_same else rebuilt(new)
        for prefix, frame in frames_of(made).items():
            for label in (label for label in new if label.startswith(prefix) and is_dense(new[label])):
                if is_same or new[label] is not features.get(label) or _fits(made, frame, new[label]):
                    frame[label[len(prefix) :]] = new[label]
        return made

    features = {prefix + str(key): frame[key] for prefix, frame in frames_of(graph).items() for key in frame}
    return Opened({**structure, **features}, remake)


def _fits(graph: Any, frame: Any, feature: Any) -> bool:
    """A field that only this side has belongs to the graph that this side sampled."""
    frames, at = (graph._node_frames, frame._ntid) if hasattr(frame, "_ntid") else (graph._edge_frames, frame._etid)
    return bool(frames[at].num_rows == len(feature))


def _sparse(tensor: Any) -> Opened | None:
    layout = str(tensor.layout).rpartition("_")[2]
    readers = {
        "coo": ("_indices", "_values"),
        "csr": ("crow_indices", "col_indices", "values"),
        "csc": ("ccol_indices", "row_indices", "values"),
    }.get(layout)
    if not readers:
        return None
    parts = {**{name.strip("_"): getattr(tensor, name)() for name in readers}, "shape": list(tensor.shape)}

    def remake(new: Parts) -> Any:
        if _are_same(parts, new):
            return tensor
        made = getattr(torch, f"sparse_{layout}_tensor")(*(new[name] for name in parts), device=tensor.device)
        return made.coalesce() if layout == "coo" and tensor.is_coalesced() else made

    return Opened(parts, remake)


def _sparse_tensor(matrix: Any) -> Opened:
    structure = {"row": matrix.storage.row(), "col": matrix.storage.col(), "sparse_sizes": tuple(matrix.sparse_sizes())}

    def remake(new: Parts) -> Any:
        return matrix.set_value(new["value"], layout="coo") if _are_same(structure, new) else type(matrix)(**new)

    return Opened({**structure, "value": matrix.storage.value()}, remake)


def _sparse_matrix(matrix: Any) -> Opened:
    sparse: Any = sys.modules["dgl.sparse"]
    structure = {"row": matrix.row, "col": matrix.col, "shape": tuple(matrix.shape)}

    def remake(new: Parts) -> Any:
        return sparse.val_like(matrix, new["val"]) if _are_same(structure, new) else sparse.from_coo(**new)

    return Opened({**structure, "val": matrix.val}, remake)


def _are_same(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    return all(
        part.shape == new[label].shape and torch.equal(part, new[label]) if is_dense(part) else part == new[label]
        for label, part in old.items()
    )
