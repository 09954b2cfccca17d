"""Prints the parameters of the dotted names that it reads, or null for one that is gone."""

import inspect
import json
import sys

from gnnrepro.harness.probes import find_api


def parameters_of(name):
    found = find_api(name)
    if not inspect.isfunction(found) and not (inspect.isclass(found) and not issubclass(found, Exception)):
        return None if found is None else []
    marks = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**", "KEYWORD_ONLY": ":"}
    listed = inspect.signature(found).parameters.values()
    return [marks.get(each.kind.name, "") + each.name + "=" * (each.default is not each.empty) for each in listed]


print()
print(json.dumps({name: parameters_of(name) for name in json.load(sys.stdin)}))
