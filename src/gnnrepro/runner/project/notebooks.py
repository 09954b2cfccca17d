"""A notebook's code cells as one script, line for line, without IPython's own syntax."""

import ast
import re
import textwrap
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.runner.text_files import read_json

_LIMIT_MB = 100
_CELLS_OF_PYTHON = re.compile(r"%%(time|timeit|capture|prun|memit|writefile\s.*\.py)\b")
_TIMED = re.compile(r"^(\s*)%(?:time|timeit|prun|memit)(?:\s+-\w\s*\d*)*\s+")
_MAGIC = re.compile(r"^(\s*)(?:[%!?].*|[\w.]+\?\??\s*|[\w, ]+=\s*[%!].*|(?:pip|conda|cd|ls)\s+[\w./~-].*)$")


def as_one_script(path: Path) -> tuple[str, dict[int, int], dict[int, str]]:
    """The script, the number of each cell by its first line, and why some cells were left out."""
    notebook = read_json(path, _LIMIT_MB)
    try:
        cells = notebook.get("cells") or [cell for sheet in notebook.get("worksheets", ()) for cell in sheet["cells"]]
        numbered = [(number, cell) for number, cell in enumerate(cells, 1) if cell["cell_type"] == "code"]
        texts = {number: "".join(cell.get("source", cell.get("input", ""))) for number, cell in numbered}
    except (AttributeError, KeyError, TypeError):
        raise BadInput(f"{path}: not a notebook") from None
    lines: list[str] = []
    starts, unparsed = {}, {}
    for number, text in texts.items():
        try:
            code = _as_python(text.replace("\r\n", "\n"))
        except (SyntaxError, ValueError) as error:
            unparsed[number] = getattr(error, "msg", str(error))
            continue
        starts[len(lines) + 1] = number
        lines += code.split("\n")
    return "\n".join(lines), starts, unparsed


def _as_python(text: str) -> str:
    if text.lstrip().startswith("%%") and not _CELLS_OF_PYTHON.match(text.lstrip()):
        return ""
    lines = textwrap.dedent(text).split("\n")
    while True:  # Only a line that Python refuses is taken for a magic: `% 2` may continue an expression.
        try:
            ast.parse("\n".join(lines))
            return "\n".join(lines)
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if not _MAGIC.match(lines[at]):
                raise
            line, last = lines[at], at
            while lines[last].endswith("\\") and last + 1 < len(lines):
                last += 1
            plain = _TIMED.sub(r"\1", line) if _TIMED.match(line) else _MAGIC.sub(r"\1pass", line)
            lines[at : last + 1] = [plain, *[""] * (last - at)]
