"""Runs an unchanged example on a small generated dataset, with the fault that PLANTED_FAULT names, if there is one."""

import gc
import importlib
import json
import os
import runpy
import sys


def plant(path, source):
    from trials import functions_by_file, swap_code

    profile = sys.getprofile()
    sys.setprofile(None)
    gc.unfreeze()
    swap_code(functions_by_file()[path], compile(source, path, "exec", dont_inherit=True))
    gc.freeze()
    sys.setprofile(profile)


def start(words):
    importlib.import_module("generated_dgl" if words[0].startswith("dgl") else "generated_pyg")
    if os.path.exists(os.environ.get("PLANTED_FAULT", "")):
        with open(os.environ["PLANTED_FAULT"], encoding="utf-8") as file:
            plant(*json.load(file))
    sys.argv = words
    sys.path.insert(0, os.path.dirname(os.path.abspath(words[0])))
    runpy.run_path(os.path.abspath(words[0]), run_name="__main__")


if __name__ == "__main__":
    start(sys.argv[1:])
