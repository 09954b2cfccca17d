"""Prints the public classes, functions and methods of this stack's DGL and PyG, and those of torch that are named."""

import importlib
import inspect
import json
import pkgutil
import re
import sys
import warnings

PACKAGES = ("dgl", "torch_geometric", "torch_sparse", "torch_scatter")
LEFT_OUT = re.compile(
    r"mxnet|tensorflow|backend|_ffi|distributed|distgnn|graphgym|testing|cugraph|\.llm|\.nlp|profile|__main__"
)


def signature(function, self_first=False):
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    words = ["self"] * self_first
    for each in parameters:
        if each.kind == each.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        plain = re.fullmatch(r"None|True|False|-?[\d.e-]+|'[\w -]*'|torch\.\w+", repr(each.default))
        words.append(stars + each.name + ("" if each.default is each.empty else f"={plain[0] if plain else '...'}"))
    return ", ".join(words)


def import_all():
    for package in PACKAGES:
        try:
            top = importlib.import_module(package)
        except Exception:
            continue
        for found in pkgutil.iter_modules(top.__path__, package + "."):
            try:
                LEFT_OUT.search(found.name) or importlib.import_module(found.name)
            except BaseException:
                continue


def public_things():
    """Each with the paths under which a package, or its own module, offers it."""
    things = {}
    for path, module in list(sys.modules.items()):
        if path.split(".")[0] in PACKAGES and not LEFT_OUT.search(path):
            for name, thing in vars(module).items():
                home = str(getattr(thing, "__module__", "")) if callable(thing) else ""
                offered = hasattr(module, "__path__") or home == path or path == "dgl.dataloading.dataloader"
                is_ours = home.split(".")[0] in PACKAGES and not LEFT_OUT.search(home)
                if is_ours and offered and not name.startswith("_"):
                    things.setdefault(id(thing), (thing, []))[1].append(f"{path}.{name}")
    for thing, paths in things.values():
        paths.sort(key=lambda path: (path.count("."), not path.endswith(getattr(thing, "__name__", "")), path))
        paths.sort(key=lambda path: path != "dgl.DGLGraph")
    return things


def describe(things):
    import torch

    for thing, paths in things.values():
        if not inspect.isclass(thing):
            yield {"paths": paths, "takes": signature(thing)}
            continue
        is_layer = issubclass(thing, torch.nn.Module)
        bases = [things[id(base)][1][0] for base in thing.__mro__[1:] if id(base) in things]
        called = [
            vars(base)[name] for base in thing.__mro__[:-1] for name in ("forward", "__call__") if name in vars(base)
        ]
        call = signature(thing.forward if is_layer else called[0]) if called else None
        if re.match(r"torch_geometric\.datasets|dgl\.data\.(?!DGL)", paths[0]):  # Of a dataset, only its kind matters.
            yield {"paths": paths[:1], "bases": bases}
            continue
        yield {"paths": paths, "bases": bases, "takes": signature(thing.__init__), "call": call}
        for name, member in vars(thing).items() if not is_layer or thing.__name__ == "MessagePassing" else ():
            function = getattr(member, "__func__", member)
            if inspect.isfunction(function) and not name.startswith("_"):
                same = things.get(id(inspect.unwrap(function)))
                takes = signature(function, isinstance(member, staticmethod))
                yield {"paths": [*(same[1] if same else ()), f"{paths[0]}.{name}"], "takes": takes}


def describe_torch(names):
    import torch

    # Built-in operators have no signature, and torch keeps stand-ins that have one.
    stand_ins = torch.overrides.get_testing_overrides()
    for name in names:
        thing = torch
        for part in name.split(".")[1:]:
            thing = getattr(thing, part, None) if part != "optim" else torch.optim
        if inspect.isclass(thing):
            yield {"paths": [name], "takes": signature(thing.__init__), "call": signature(getattr(thing, "forward", 0))}
        elif callable(thing):
            function = getattr(torch, name.split(".")[-1].rstrip("_"), None)
            takes = signature(thing) or signature(stand_ins.get(thing)) or signature(stand_ins.get(function))
            yield {
                "paths": [name],
                "takes": takes and takes.replace("include_input", "include_self"),
            }  # As it is named.


if __name__ == "__main__":
    del sys.path[0]
    warnings.simplefilter("ignore")
    import_all()
    described = [*describe(public_things()), *describe_torch(sys.argv[1:])]
    packages = [name for name in ("torch", *PACKAGES) if name in sys.modules]
    print()
    print(json.dumps({"releases": {name: sys.modules[name].__version__ for name in packages}, "things": described}))
