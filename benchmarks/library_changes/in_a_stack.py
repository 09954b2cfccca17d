"""Prints the names that one library of this stack offers, and the weights of its layers."""

import importlib
import inspect
import json
import re
import sys
import warnings
from pathlib import Path

LEFT_OUT = re.compile(r"mxnet|tensorflow|backend|_ffi|cugraph|\.llm|\.nlp|__main__|graphgym\.|\.testing|\.internal")
CLASSES = {
    "dgl": ["DGLGraph", "DGLHeteroGraph", "data.CoraGraphDataset"],
    "torch_geometric": [
        *("data.Data", "data.HeteroData", "data.Batch", "data.Dataset", "data.InMemoryDataset"),
        *("nn.MessagePassing", "nn.GCNConv", "nn.conv.utils.inspector.Inspector", "inspector.Inspector"),
    ],
}
# Sizes differ, so that a weight's shape shows whether it was transposed.
ARGUMENTS = {
    r"in_(channels|feats|features|dim|size)|in_node_feats|channels|input_dim|node_in_feats": 4,
    r"out_(channels|feats|features|dim|size)|out_node_feats": 6,
    r"hidden_\w+|edge_feats|\w+_edge_feats": 8,
    r"num_heads|heads|K|k|num_layers|n_steps|n_etypes|num_rel\w+|dim|(n_)?kernels?(_size)?|num_[ne]types": 2,
    r"aggregator_type": "mean",
    r"aggregators": ["mean"],
    r"scalers": ["identity"],
    r"first_aggr": True,
    r"alpha": 0.5,
    r"metadata": (["a"], [("a", "r", "a")]),
}
OPTIONS = [{}, {"residual": True}, {"edge_dim": 3}, {"in_channels": (4, 5)}, {"bias": False}, {"num_bases": 2}]


def modules_of(package):
    """From its files, since an optional dependency may keep one from importing."""
    root = Path(package.__file__).parent
    paths = (".".join((root.name, *path.relative_to(root).with_suffix("").parts)) for path in root.rglob("*.py"))
    return sorted(path.replace(".__init__", "") for path in paths if not LEFT_OUT.search(path))


def names_in(module, library):
    """The library's own things and plain values, and not what it imported from others."""
    for name, thing in list(vars(module).items()):
        home = thing.__name__ if inspect.ismodule(thing) else getattr(thing, "__module__", None)
        is_ours = not isinstance(home, str) or home.split(".")[0] in (library, "typing")
        if not name.startswith("_") and not inspect.ismodule(thing) and (is_ours or module.__name__.endswith("typing")):
            yield name


def names_of(library):
    package = importlib.import_module(library)
    # Null for a module that exists, and whose names were not seen.
    found = {path: sys.modules.get(path) for path in modules_of(package)}
    return {path: module and sorted(names_in(module, library)) for path, module in found.items()}


def members_of(library):
    found = {}
    for path in CLASSES[library]:
        thing = sys.modules[library]
        for part in path.split("."):
            thing = getattr(thing, part, None)
        if thing is not None:
            inherited = dir(sys.modules["torch"].nn.Module) if ".nn." in f".{path}" else dir(object)
            if path == "nn.GCNConv":
                inherited = dir(sys.modules[library].nn.MessagePassing)
            found[path.split(".")[-1]] = sorted(set(dir(thing)) - set(inherited))
    return found


def weights_of(layer, options):
    parameters = inspect.signature(layer.__init__).parameters
    if not set(options) <= set(parameters):
        return None
    arguments = {}
    for name, parameter in parameters.items():
        values = [value for pattern, value in ARGUMENTS.items() if re.fullmatch(pattern, name)]
        if values and (parameter.default is parameter.empty or name in ("in_channels", "hidden_channels")):
            arguments[name] = values[0]
        elif name == "deg":
            arguments[name] = sys.modules["torch"].tensor([1, 1])
        elif name in ("nn", "apply_func", "edge_func", "gate_nn"):
            arguments[name] = sys.modules["torch"].nn.Linear(4, 24)
    try:
        return {key: list(value.shape) for key, value in layer(**{**arguments, **options}).state_dict().items()}
    except Exception:
        return None


def layers_of(library):
    nn = importlib.import_module("dgl.nn.pytorch" if library == "dgl" else f"{library}.nn")
    for name, layer in sorted(vars(nn).items()):
        if inspect.isclass(layer) and issubclass(layer, sys.modules["torch"].nn.Module) and "CuGraph" not in name:
            for options in OPTIONS:
                if weights_of(layer, options):
                    label = ", ".join(f"{key}={value}" for key, value in options.items())
                    yield f"{name}({label})" if label else name, weights_of(layer, options)


def measure(library):
    for part in ("", ".nn", ".nn.pytorch", ".data", ".dataloading", ".contrib", ".contrib.data", ".model_zoo"):
        try:
            importlib.import_module(library + part)
        except ImportError:
            continue
    layers = dict(layers_of(library))
    release = sys.modules[library].__version__
    return {library: {"release": release, "names": names_of(library), "members": members_of(library), "layers": layers}}


if __name__ == "__main__":
    del sys.path[0]
    warnings.simplefilter("ignore")
    print("\n" + json.dumps(measure(sys.argv[1])))
