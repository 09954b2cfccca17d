"""The calls, as text. In dgl.txt and pyg.txt a line is one call, and `<<a|b>>` stands for each choice in turn."""

import re
from itertools import product
from pathlib import Path

_FILES = {"dgl": "dgl.txt", "torch_geometric": "pyg.txt"}


def calls_of(package: str) -> list[str]:
    lines = Path(__file__).with_name(_FILES[package]).read_text(encoding="utf-8").splitlines()
    return [call for line in lines if line and not line.startswith("#") for call in expand(line)]


def expand(line: str) -> list[str]:
    parts = re.split(r"<<(.*?)>>", line)
    choices = [part.split("|") if place % 2 else [part] for place, part in enumerate(parts)]
    return ["".join(chosen) for chosen in product(*choices)]


def apis_in(call: str) -> list[str]:
    """What it calls through a library's module, and the first method that it calls on a graph or a batch."""
    through_module = re.findall(r"(?<![\w.])(?:dgl|fn|nn|loader|transforms|utils)(?:\.\w+)*\.(\w+)\(", call)
    first_method = re.findall(r"^(?:(Batch)|\w+)\.(\w+)\(", call)
    return list(dict.fromkeys([*through_module, *(name for names in first_method for name in names if name)]))
