"""The script that the user names, with its arguments."""

import ast
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import read_python

# Slow to import, and safe to fork after.
_HEAVY = {
    *("torch", "dgl", "torch_geometric", "torch_sparse", "torch_scatter"),
    *("numpy", "scipy", "sklearn", "pandas", "lightning", "pytorch_lightning", "torchmetrics"),
}


@dataclass(frozen=True)
class Script:
    folder: Path  # In which it runs.
    file: Path | None  # None after `-m`.
    words: tuple[str, ...]  # What follows `python`.

    @property
    def name(self) -> str:
        return self.words[1] if self.words[0] == "-m" else Path(self.words[0]).name

    def first_imports(self) -> list[str]:
        """The libraries that it imports before it does anything else, such as choosing a GPU or a backend."""
        file = self.file or _module_file(self.folder, self.words[1].split("."))
        names = list(_leading_imports(file, file.parent if self.file else self.folder, depth=2)) if file else []
        return names + ["torch._dynamo"] * bool(file and names and "optim" in read_python(file))


def read_script(text: str, folder: Path) -> Script:
    try:
        words = [word.strip('"') for word in shlex.split(text, posix=False)] if os.name == "nt" else shlex.split(text)
    except ValueError as error:
        raise BadInput(f"--script {text}: {str(error).lower()}") from None
    if words and re.fullmatch(r"python[\d.]*(\.exe)?", words[0]):
        del words[0]
    if not folder.is_dir():
        raise BadInput(f"{folder}: no such folder")
    folder = folder.resolve()
    if words[:1] == ["-m"] and words[1:] and re.fullmatch(r"\w+(\.\w+)*", words[1]):
        return Script(folder, None, tuple(words))
    if not words or words[0].startswith("-"):
        raise BadInput(f'--script "{text}": give a file or `-m package.module`, and then its arguments')
    file = next((path for path in (folder / words[0], Path.cwd() / words[0]) if os.path.isfile(path)), None)
    if file is None:
        raise BadInput(f"--script {words[0]}: no such file in {folder}")
    if file.suffix in (".ipynb", ".sh", ".bat"):
        raise BadInput(f"--script {words[0]}: is not a Python script")
    file = file.parent.resolve() / file.name
    return Script(folder, file, (os.path.relpath(file, folder), *words[1:]))


def _module_file(folder: Path, parts: list[str]) -> Path | None:
    """The first of its files that has any code, since its packages run before it."""
    files = [folder.joinpath(*parts[: depth + 1], "__init__.py") for depth in range(len(parts))]
    files += [folder.joinpath(*parts, "__main__.py"), folder.joinpath(*parts[:-1], f"{parts[-1]}.py")]
    return next((file for file in files if os.path.isfile(file) and file.stat().st_size), None)


def _leading_imports(file: Path, home: Path, depth: int) -> Iterator[str]:
    try:
        body = ast.parse(read_python(file)).body
    except (SyntaxError, ValueError, RecursionError):  # The stack's own Python says so, if it agrees.
        return
    for node in body:
        match node:
            case ast.Import(names=aliases):
                names = [alias.name for alias in aliases]
            case ast.ImportFrom(module=str(name), level=0):
                names = [name]
            case ast.Expr(value=ast.Constant()):
                names = []
            case _:
                return
        for name in names:
            top = name.partition(".")[0]
            if (home / top).is_dir() or (home / f"{top}.py").exists():
                if depth and (home / f"{name}.py").is_file():
                    yield from _leading_imports(home / f"{name}.py", home, depth - 1)
                return
            if top in _HEAVY:
                yield name
