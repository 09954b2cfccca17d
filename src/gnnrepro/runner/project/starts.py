"""All the library names from which a project's code may set out. In doubt, it takes more."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from gnnrepro.model.packages import framework_of, module_name
from gnnrepro.runner.project import library_index
from gnnrepro.runner.project.bindings import reaching
from gnnrepro.runner.project.reading import Reading
from gnnrepro.runner.project.scopes import Module, last_name
from gnnrepro.runner.project.uses import Kind
from gnnrepro.runner.project.values import Library

GRAPH_FRAMEWORKS = {"dgl", "torch-geometric"}
# PyG's resolvers take "max" for MaxAggregation, and "batch" for BatchNorm.
_SUFFIXES = ("", "aggregation", "norm")
_RUN_TEXT = ("eval", "exec")
_IMPORT_TEXT = ("import_module", "__import__", "locate")


@dataclass
class Starts:
    names: set[str] = field(default_factory=set)
    namespaces: dict[str, str] = field(default_factory=dict)  # Those that may be a module, of which all is then used.
    whole: dict[str, str] = field(default_factory=dict)  # Frameworks of which everything has to run, and why.
    words: set[str] = field(default_factory=set)  # Strings, and attributes of unknown objects.

    @property
    def frameworks(self) -> set[str]:
        return {*map(framework_of, self.names), *self.whole}

    def add(self, reading: Reading, prefix: str = "") -> None:
        for use in reading.uses.all:
            is_handed_on = use.kind is Kind.READ and use.at.node not in use.at.scope.module.receivers
            path = re.sub(r"\.__\w+__(\..*)?$", "", use.path)
            self.names.add(path)
            if isinstance(use.thing, Library) and (is_handed_on or ".__dict__" in use.path):
                self.namespaces.setdefault(
                    path, f"{prefix}{use.at.place} takes names from it that the source does not show"
                )
            if ".graphgym" in path:
                self.whole.setdefault(
                    framework_of(path), f"{prefix}{use.at.place} uses GraphGym, which picks layers by name"
                )
        for module in reading.sources:
            self._add_computed(module, reading, prefix)
        texts = reading.strings | reading.files.words_in_settings()
        dotted = {text for text in texts if re.fullmatch(r"\w+(\.\w+)+", text) and framework_of(text)}
        dotted = {text for text in dotted if text.partition(".")[0] == module_name(framework_of(text))}
        self.names |= dotted
        self.words |= {word for text in texts for word in re.findall(r"[\w-]+", text)} | set(reading.uses.unresolved)
        for sentence in reading.files.unread[:1]:
            self.whole |= dict.fromkeys(self.frameworks & GRAPH_FRAMEWORKS or GRAPH_FRAMEWORKS, f"{prefix}{sentence}")

    def _add_computed(self, module: Module, reading: Reading, prefix: str) -> None:
        """Names that the code puts together as text."""
        imported = [use.path for use in reading.uses.imports if use.at.scope.module is module]
        for at in module.calls:
            name, arguments = last_name(at.node), at.node.args
            why = f"{prefix}{at.place} takes names from it that the source does not show"
            if name in _RUN_TEXT and isinstance(at.node.func, ast.Name):
                start = re.match(r"""f?['"](\w+)\.""", ast.unparse(arguments[0]) if arguments else "")
                named_first = reading.evaluator.bound(reaching(start[1], at)) if start else ()
                reached = [each.name for each in named_first if isinstance(each, Library)] if start else imported
                self.namespaces = dict.fromkeys(reached, why) | self.namespaces
            elif name in _IMPORT_TEXT and arguments:
                texts = (each.value for each in ast.walk(arguments[0]) if isinstance(each, ast.Constant))
                named = [str(text).strip(".") for text in texts if framework_of(str(text))]
                self.names.update(named)
                self.namespaces = dict.fromkeys(named, why) | self.namespaces

    def by_last_name(self, others: Iterable[str]) -> Iterator[str]:
        """The names, of the index and of `others`, that a string or an unknown attribute may stand for."""
        spelt = {re.sub(r"[-_]", "", word).lower() + suffix for word in self.words for suffix in _SUFFIXES}
        frameworks = self.frameworks
        for path in (*library_index.paths(), *others):
            last = path.rpartition(".")[2]
            is_resolved = last.lower().endswith(_SUFFIXES[1:]) and last.lower() in spelt
            if (
                (last in self.words or is_resolved)
                and framework_of(path) in frameworks
                and not _is_of_a_named_class(path)
            ):
                yield library_index.canonical(path)


def _is_of_a_named_class(path: str) -> bool:
    """A graph or a tensor comes from anywhere, and any other object from a class that the project names."""
    owner = path.rpartition(".")[0]
    return library_index.is_class(owner) and not owner.endswith(("Graph", "Data", "Batch", "Tensor", "Index", "Matrix"))
