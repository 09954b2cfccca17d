"""Carrying the files of `fixtures/` inside the code that reads them."""

import ast
import base64
import re
import textwrap
from pathlib import Path

from gnnrepro.model.errors import CannotTell
from gnnrepro.model.graph_fixtures import as_literal, graph_fixtures

UNPACKER = "unpacked"
_FOLDER = re.compile(r'Path\(__file__\)[\w.\[\]()]* / "fixtures(?:/([^"]+))?"')
_NAMED = re.compile(r"""(?<![\w.])(?:\w+\.)*named_(graph|case)\b(?:\(\s*(["'])(.*?)\2,?\s*\))?""")


def with_named_graphs(text: str) -> str:
    """`text`, with each graph that it names written out."""

    def written_out(call: re.Match[str]) -> str:
        if call[3] not in graph_fixtures():
            raise CannotTell(f"`{call[0]}` needs a name from fixtures/graphs.json, spelled out in the call")
        return as_literal(call[3], call[1].title())

    return _NAMED.sub(written_out, text)


def with_fixtures(text: str, whole_module: str, root: Path) -> str:
    """`text`, with its path to `fixtures/` as a call that unpacks the files which the module names."""
    if not _FOLDER.search(text):
        return text
    nodes = ast.walk(ast.parse(whole_module))
    strings = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    words = {part for string in strings for part in string.split("/")}
    folder, entries = root / "fixtures", []
    for path in sorted(folder.rglob("*")):
        if path.is_file() and {path.name, path.stem} & words:
            lines = textwrap.wrap(base64.b64encode(path.read_bytes()).decode(), 104)
            quoted = "".join(f'\n        "{line}"' for line in lines or [""])
            entries.append(f"    {path.relative_to(folder).as_posix()!r}: ({quoted}\n    ),\n")
    if not entries:
        raise CannotTell("the test reads a file of fixtures/ whose name is not spelled out in its module")
    call = f"{UNPACKER}({{\n{''.join(entries)}}})"
    return _FOLDER.sub(lambda found: call + f' / "{found[1]}"' * bool(found[1]), text)
