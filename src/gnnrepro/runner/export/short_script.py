"""A test as the few lines that someone would paste into a bug report."""

import ast
import itertools
import re
import sys
import textwrap
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gnnrepro.runner.export.flattening import Flat, flattened
from gnnrepro.runner.export.static_values import NoShortScript
from gnnrepro.runner.export.subjects import Subject
from gnnrepro.runner.export.tidying import tidy

_WIDTH = 100
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


class ShortScript(NamedTuple):
    """It ends by printing `got` and `expected`, which are the two sides of the test's comparison of `what`."""

    text: str
    what: str


def short_scripts(subject: Subject, packages: Mapping[str, str]) -> list[ShortScript]:
    """One for each comparison that the test makes, since only a run tells which of them fails."""
    flats = itertools.takewhile(bool, (flattened(subject, packages, number) for number in itertools.count()))
    scripts = [ShortScript(_laid_out(flat, subject.seed), flat.what) for flat in flats if flat]
    if not scripts:
        raise NoShortScript("its test compares nothing")
    return scripts


def _laid_out(flat: Flat, seed: int) -> str:
    tree = ast.parse(ast.unparse(ast.fix_missing_locations(ast.Module(flat.statements, []))))
    tidy(tree, flat.imports)
    seeds = [f"torch.manual_seed({seed})"]
    if "dgl" in flat.imports and re.search(r"Sampler\(\[\d|sample_neighbors\(\w+, ", ast.unparse(tree)):
        seeds.append(f"dgl.random.seed({seed})")
    definitions = list(itertools.takewhile(lambda node: isinstance(node, ast.ClassDef), tree.body))
    body = [*definitions, *ast.parse("\n".join(seeds)).body, *tree.body[len(definitions) :]]
    text = _imports(flat, {node.id for each in body for node in ast.walk(each) if isinstance(node, ast.Name)}) + "\n\n"
    for node in body:
        lines = "\n".join(itertools.chain.from_iterable(map(_lines, ast.unparse(node).split("\n")))).strip("\n")
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            text = f"{text.rstrip()}\n\n\n{lines}\n\n\n"
        else:
            text += "\n" * (lines.startswith("got = ") and not text.endswith("\n\n")) + lines + "\n"
    return re.sub(r":\n\n( +def )", r":\n\1", text) + "print('got:     ', got)\nprint('expected:', expected)\n"


def _imports(flat: Flat, used: set[str]) -> str:
    members: dict[str, list[str]] = {}
    for name in sorted(used & flat.imports.keys()):
        start, keyword, member = ast.unparse(flat.imports[name]).partition(" import ")
        members.setdefault(start + keyword, []).append(member)
    groups: tuple[list[str], list[str]] = ([], [])
    for start in sorted(members, key=lambda start: (start.startswith("from"), start)):
        groups[re.split("[. ]", start)[1] not in sys.stdlib_module_names].append(start + ", ".join(members[start]))
    return "\n\n".join("\n".join(group) for group in groups if group)


def _lines(line: str) -> list[str]:
    """A docstring of an inlined function becomes a comment, and a long line is opened at its widest brackets."""
    indent = line[: len(line) - len(line.lstrip())]
    if re.fullmatch(rf'{_STRING.pattern}|""".*"""', line.strip()) and len(line.split()) > 1:
        words = " ".join(ast.literal_eval(line.strip()).split())
        return textwrap.wrap(words, _WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")
    pairs = [found.span() for found in re.finditer(r"[(\[{]_+[)\]}]", _outermost(line))]
    if len(line) <= _WIDTH or not pairs:
        return [line]
    start, end = max(pairs, key=lambda pair: pair[1] - pair[0])
    inner = [part for row in _filled(line[start + 1 : end - 1], indent + "    ") for part in _lines(row)]
    return [line[: start + 1], *inner, indent + line[end - 1 :]]


def _filled(text: str, indent: str) -> Iterator[str]:
    outermost = _outermost(text)
    gaps = r" (?=for |if )" if " for " in outermost else r"(?<=,) "
    cuts = [-1, *(gap.start() for gap in re.finditer(gaps, outermost)), len(text)]
    row = ""
    for piece in (text[start + 1 : end] for start, end in itertools.pairwise(cuts)):
        if row and len(f"{indent}{row} {piece}") > _WIDTH:
            yield indent + row
            row = ""
        row = f"{row} {piece}".lstrip()
    yield indent + row


def _outermost(text: str) -> str:
    """With underscores for strings, and for all that is inside brackets."""
    depth, kept = 0, ""
    for character in _STRING.sub(lambda found: "_" * len(found[0]), text):
        depth -= character in ")]}"
        kept += "_" if depth else character
        depth += character in "([{"
    return kept
