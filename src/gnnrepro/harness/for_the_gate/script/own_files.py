"""Copy on write. What is large is only linked into the view, so the link is replaced before a write."""

from __future__ import annotations

import builtins
import functools
import io
import os
import pathlib
import re
import shutil
import sys
from typing import Any, Callable

_realpath = os.path.realpath
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# Audit events, by how many of their first arguments are paths.
_CHANGE_A_FOLDER = {"os.remove": 1, "os.rename": 2, "os.mkdir": 1, "os.link": 2, "os.symlink": 2}
_CHANGE_A_FILE = ("os.truncate", "os.chmod", "os.chown", "os.utime", "os.rmdir", "sqlite3.connect")
# These write from compiled code, which raises no event.
_WRITERS = {
    "torch.jit": "save",
    "torch.jit._script": "RecursiveScriptModule.save",
    "torch.serialization": "save",
    "dgl.data.utils": "save_graphs save_tensors",
    "dgl.data.graph_serialize": "save_graphs",
    "dgl.data": "save_graphs",
    "safetensors.torch": "save_file",
    "pyarrow.parquet": "write_table",
    "h5py": "File.__init__",
}


class OwnFiles:
    def __init__(self, view: str) -> None:
        self.view = os.path.join(view, "")

    def guard(self) -> None:
        self._keep_inside(os.path, "realpath")
        self._keep_inside(pathlib.Path, "resolve")
        if hasattr(sys, "addaudithook"):
            return sys.addaudithook(self._heard)
        for module, name in ((builtins, "open"), (io, "open"), (os, "open"), (shutil, "rmtree")):  # Python 3.7
            self._announce(module, name, "shutil.rmtree" if module is shutil else "open")
        for event in (*_CHANGE_A_FOLDER, *_CHANGE_A_FILE[:-1], "os.system"):
            self._announce(os, event[3:], event)
        self._announce(os, "unlink", "os.remove")
        self._announce(os, "replace", "os.rename")

    def writers(self) -> dict[str, Callable[[Any], None]]:
        """What to do once each module is imported."""
        return {module: functools.partial(self.guard_writer, names=names) for module, names in _WRITERS.items()}

    def guard_writer(self, module: Any, names: str) -> None:
        for dotted in names.split():
            cls, _, name = dotted.rpartition(".")
            self._announce(
                getattr(module, cls, None) if cls else module, name, "open" if name == "__init__" else "save"
            )

    def _keep_inside(self, owner: Any, name: str) -> None:
        """A link that is followed gives the path of the user's own file, to which the script would then write."""
        real = getattr(owner, name)

        def resolved(path: Any, *args: Any, **kwargs: Any) -> Any:
            found, whole = real(path, *args, **kwargs), os.path.abspath(path)
            has_left = os.fsdecode(whole).startswith(self.view) and not os.fsdecode(found).startswith(self.view)
            return type(found)(whole) if has_left else found

        setattr(owner, name, functools.wraps(real)(resolved))

    def _announce(self, owner: Any, name: str, event: str) -> None:
        real = getattr(owner, name, None)

        def announced(*args: Any, **kwargs: Any) -> Any:
            given = [*args[name == "__init__" :], *kwargs.values(), None]
            mode = kwargs.get("mode", given[1] if len(args) > 1 + (name == "__init__") else "r")
            self._heard(event, (given[0], mode, mode) if event == "open" else tuple(given))
            return real(*args, **kwargs) if real else None

        if real:
            setattr(owner, name, functools.wraps(real)(announced))

    def _heard(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            path, mode, flags = args
            if flags & _WRITES if isinstance(flags, int) else re.search("[wax+]", str(mode)):
                self._own(path, keep=not (flags & os.O_TRUNC if isinstance(flags, int) else "w" in mode))
        elif event in _CHANGE_A_FOLDER:
            for path in args[: _CHANGE_A_FOLDER[event]]:
                self._own(path, itself=False)
        elif event in _CHANGE_A_FILE:
            self._own(args[0])
        elif event == "shutil.rmtree":
            self._own(args[0], keep=False)
        elif event == "save":
            for path in args:
                self._own(path, keep=False)
        elif event in ("os.system", "subprocess.Popen"):  # A program may write to any file that it is told of.
            for word in re.split(r"""[\s<>|;&=,'"()\[\]]+""", str(args[:2])):
                if os.path.isfile(word) or os.sep in word:
                    self._own(word, itself=os.path.isfile(word))

    def _own(self, path: Any, *, itself: bool = True, keep: bool = True) -> None:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return
        whole = os.path.abspath(os.fsdecode(path))
        if not whole.startswith(self.view):
            return
        here, parts = self.view, whole[len(self.view) :].split(os.sep)
        for part in parts if itself else parts[:-1]:
            here = os.path.join(here, part)
            target = _realpath(here) if os.path.islink(here) else ""
            if target and not target.startswith(self.view):
                _replace_link(here, target, keep)


def _replace_link(link: str, target: str, keep: bool) -> None:
    if os.path.isdir(target):
        names = os.listdir(target)
        os.unlink(link)
        os.mkdir(link)
        for name in names:
            os.symlink(os.path.join(target, name), os.path.join(link, name))
    elif os.path.isfile(target) or not os.path.exists(target):  # Not a device, such as /dev/null.
        os.unlink(link)
        if keep and os.path.exists(target):
            shutil.copy2(target, link)
        elif os.path.exists(target):
            open(link, "wb").close()
