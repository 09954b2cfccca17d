"""What a user's code has to do to meet a report. `gnnrepro scan` looks for it."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from typing import Sequence

from gnnrepro.model.packages import framework_of

# What a condition can ask about the use itself, and how many arguments each question takes.
QUESTIONS = {"given": 1, "len": 1, "discarded": 0, "uncalled": 0, "unpacked": 0, "defines": 1, "accepts": 1}
BY_POSITION = re.compile(r"arg([1-9])")  # `arg3` is the third argument that is passed by position.
_GRAMMAR = (ast.BoolOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name, ast.Attribute, ast.List, ast.Tuple)
_LITERALS = ("Constant", "Num", "Str", "NameConstant")  # By name, since Python 3.7 has the last three for the first.


@dataclass(frozen=True)
class Trigger:
    """docs/writing-a-report.md describes each field."""

    api: str | Sequence[str]
    when: str = ""
    data: str = ""
    beside: Sequence[str] = ()
    label: str = ""
    but: Sequence[str] = ()
    on_upgrade: bool = False

    def __post_init__(self) -> None:
        if not self.apis or not isinstance(self.beside, (list, tuple)):
            raise ValueError("a trigger names one API or a list of them, and `beside` is a list")
        for api in (*self.apis, *self.beside, *self.but):
            if not framework_of(api) or "(" in api:
                raise ValueError(f"a trigger takes full names such as torch_geometric.nn.GATConv, and not `{api}`")
        if self.when:
            _check_condition(self.when)

    @property
    def apis(self) -> Sequence[str]:
        return (self.api,) if isinstance(self.api, str) else self.api


def _check_condition(text: str) -> None:
    try:
        nodes = [node for node in ast.walk(ast.parse(text, mode="eval")) if isinstance(node, ast.expr)]
    except SyntaxError:
        raise ValueError(f"`{text}` is not a condition such as `heads > 1 and concat == False`") from None
    for node in nodes:
        if not isinstance(node, _GRAMMAR) and type(node).__name__ not in _LITERALS:
            raise ValueError(f"`{text}` may only compare arguments with literals, joined by and, or and not")
        if isinstance(node, ast.Call) and QUESTIONS.get(getattr(node.func, "id", "")) != len(node.args):
            raise ValueError(f"`{text}` asks an unknown question; those known are {', '.join(QUESTIONS)}")
