"""From what each release has, to what only some have."""

import re
from itertools import groupby


def span(having, releases):
    runs = [list(run) for has, run in groupby(releases, lambda release: release in having) if has]
    return " ".join(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def holders_of(library, seen):
    """The names in each module and class. A submodule is `name.py`, since a function often has the same name."""
    holders = {path: set(names or ()) for path, names in seen["names"].items()}
    for parent, _, last in (path.rpartition(".") for path in seen["names"] if "." in path):
        holders.setdefault(parent, set()).add(f"{last}.py")
    for name, members in seen["members"].items():
        # DGL 0.4 has two classes of graph, which are one since.
        holders.setdefault(f"{library}:{name.replace('DGLHetero', 'DGL')}", set()).update(members)
    return holders


def is_package(names):
    return any(name.endswith(".py") for name in names)


def letters(name):
    return re.sub(r"[_s]", "", name.removesuffix(".py").lower())


def successor(holder, name, newest):
    """The module that offers the name in the newest release, or else the same name spelt a little differently."""
    if name.endswith(".py"):  # What people import from a module is mostly named like it.
        homes = [path for path, names in newest.items() if letters(name) in {letters(n) for n in names if "." not in n}]
    else:
        homes = [path for path, names in newest.items() if name in names]
    # A module that merely imports it is no home, and one far away may use a plain word for something else.
    homes = [path for path in homes if ":" not in path + holder and (is_package(newest[path]) or len(homes) == 1)]
    homes = [path for path in homes if path.split(".")[:2] == holder.split(".")[:2] or name[0].isupper()]
    if homes:
        return min(homes, key=lambda path: (path.count("."), path))
    kept = [each for each in newest.get(holder, ()) if "." not in each + name and (each[0] == "_") == (name[0] == "_")]
    alike = [each for each in kept if letters(each) == letters(name) or (len(name) > 6 and each.startswith(name))]
    return min(alike, key=lambda each: (len(each), each), default="")


def names(library, releases):
    holders = {release: holders_of(library, seen) for release, seen in releases.items()}
    order, found = list(releases), {}
    for holder in sorted(set().union(*holders.values())):
        ever = set().union(*(each.get(holder, ()) for each in holders.values()))
        unimported = [each for each in order if releases[each]["names"].get(holder, ()) is None]
        spans, successors = {}, {}
        for name in sorted(ever):
            having = [each for each in order if name in holders[each].get(holder, ())]
            unseen = [] if name.endswith(".py") else unimported
            lacking = [each for each in order if holder in holders[each] and each not in (*having, *unseen)]
            is_gone = any(order.index(each) > order.index(having[-1]) for each in lacking)
            is_rare = sum(name in each for each in holders[having[-1]].values()) < 8  # Or else files merely import it.
            is_gone &= is_rare or ":" in holder or is_package(ever)
            # People import what is new from a package. Only a pickle names the file that defines a class.
            is_pickled = holder.startswith("torch_geometric.data.") and is_rare and name[0].isupper()
            is_new = lacking and having[-1] == order[-1] and (":" in holder or is_package(ever) or is_pickled)
            if is_gone or (is_new and not name.startswith("_")):
                spans.setdefault(span(having, order), []).append(name)
            if is_gone:
                successors[name] = successor(holder, name, holders[order[-1]])
        found[f"names {holder}"] = {text: " ".join(each) for text, each in spans.items()}
        found[f"successors {holder}"] = {name: each for name, each in successors.items() if each}
    return {key: value for key, value in found.items() if value}


def weights(library, releases):
    found, told = {}, set()
    for layer in sorted({layer for seen in releases.values() for layer in seen["layers"]}):
        shapes = {release: seen["layers"][layer] for release, seen in releases.items() if layer in seen["layers"]}
        constant = set.intersection(*map(set, shapes.values()))
        by_keys = {}
        for release, each in shapes.items():
            by_keys.setdefault(tuple(sorted(set(each) - constant)), []).append(release)
        # An option earns a line only if it changes what differs.
        difference = (layer.partition("(")[0], frozenset(by_keys))
        if len(by_keys) > 1 and difference not in told:
            told.add(difference)
            found[f"weights {library}:{layer}"] = {
                span(having, releases): {key: shapes[having[0]][key] for key in keys}
                for keys, having in by_keys.items()
            }
    return found
