"""Which module an import means: one of the project's, a library's, or another package's."""

import posixpath
from collections.abc import Sequence

from gnnrepro.model.packages import LIBRARIES, module_name
from gnnrepro.runner.project.scopes import Import, Module
from gnnrepro.runner.project.values import Foreign, Library, Own

LIBRARY_MODULES = frozenset(map(module_name, LIBRARIES))


class Modules:
    def __init__(self, modules: Sequence[Module], folder_name: str) -> None:
        self.by_path = {posixpath.splitext(module.file.name)[0]: module for module in modules}
        self._folder_name = folder_name
        self._paths: set[str] = set()
        self._by_last_name: dict[str, list[str]] = {}
        for path in self.by_path:
            while path and path not in self._paths:
                self._paths.add(path)
                if f"{posixpath.dirname(path)}/__init__" not in self.by_path:  # So its folder may be on sys.path.
                    self._by_last_name.setdefault(posixpath.basename(path), []).append(path)
                path = posixpath.dirname(path)

    def source_of(self, own: Own) -> Module | None:
        return self.by_path.get(posixpath.join(own.path, "__init__")) or self.by_path.get(own.path)

    def submodule(self, own: Own, name: str) -> Own | None:
        path = posixpath.join(own.path, name)
        return Own(path) if path in self._paths else None

    def _is_copy_of_library(self, path: str) -> bool:
        """And not just a folder of that name, as for a backend."""
        is_at_the_top = f"{posixpath.dirname(path)}/__init__" not in self.by_path
        return is_at_the_top and all(f"{path}/{part}/__init__" in self.by_path for part in ("nn", "data", "utils"))

    def meant_by(self, imported: Import) -> Own | Library | Foreign:
        """The module itself, whatever is taken from it."""
        parts = list(filter(None, imported.module.split(".")))
        folders = imported.at.scope.module.file.name.split("/")[:-1]
        if imported.level:
            return Own("/".join([*folders[: len(folders) + 1 - imported.level], *parts]))
        nearest_first = ["/".join([*folders[:depth], parts[0]]) for depth in range(len(folders), -1, -1)]
        if parts[0] in LIBRARY_MODULES and not any(map(self._is_copy_of_library, nearest_first)):
            return Library(imported.module, imported.module, imported.at)
        tops = [top for top in (*nearest_first, *self._by_last_name.get(parts[0], ())) if top in self._paths]
        for top in tops:
            path = "/".join([top, *parts[1:]])
            if path in self._paths or f"{top}/__init__" in self._paths:
                return Own(path)
        is_the_folder = parts[0] == self._folder_name and "__init__" in self.by_path
        return Own("/".join(parts[1:])) if is_the_folder else Foreign(imported.module)
