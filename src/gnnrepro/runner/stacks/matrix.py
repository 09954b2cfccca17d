"""Reading matrix.yaml, and the locks kept beside it."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import write_json
from gnnrepro.model.packages import pip_name
from gnnrepro.model.suite import ROOT
from gnnrepro.runner import yaml_files
from gnnrepro.runner.processes import redact
from gnnrepro.runner.stacks.conda_specs import split_channel
from gnnrepro.runner.stacks.contradictions import check_conda, check_digits, check_pip
from gnnrepro.runner.stacks.recipe import Lock, Recipe
from gnnrepro.runner.text_files import read_stored

MATRIX = ROOT / "matrix.yaml"
SWEEP = ROOT / "sweep.yaml"
DEFAULT = "default"
_KEYS = ("about", "python", "conda", "omit", "pip", "cuda", "floating", "fallback")


@dataclass(frozen=True)
class Entry:
    name: str
    about: str
    recipe: Recipe
    matrix: Path
    fallback: "Entry | None" = None  # Takes its place on a platform for which it has no lock and cannot be solved.

    def lock_file(self, platform: str) -> Path:
        return self.matrix.parent / "locks" / platform / f"{self.name}.json"

    def lock(self, platform: str) -> Lock | None:
        """The lock for this platform, unless there is none or the recipe has changed since."""
        path = self.lock_file(platform)
        if not path.exists():
            return None
        data = read_stored(path, "lock file")
        if data.get("recipe") != self.recipe.digest:
            return None
        return Lock(*(yaml_files.texts(data.get(key), str(path), key) for key in ("conda", "pip")))

    def save_lock(self, platform: str, lock: Lock) -> None:
        data = {"format": 1, "recipe": self.recipe.digest, "conda": lock.conda, "pip": lock.pip}
        write_json(self.lock_file(platform), data)


def read_matrix(path: Path = MATRIX) -> dict[str, Entry]:
    stacks = yaml_files.read_versioned(path, "stacks", "matrix file")
    if not isinstance(stacks, dict) or not stacks:
        raise BadInput(f"{yaml_files.place(str(path), stacks)}: `stacks` must name at least one stack")
    fields = {name: _Fields(name, value, path) for name, value in stacks.items()}
    plain = {str(name): Entry(str(name), its.text("about"), its.recipe(), path) for name, its in fields.items()}
    return {name: replace(entry, fallback=fields[name].fallback(plain)) for name, entry in plain.items()}


class _Fields:
    def __init__(self, name: str, value: object, path: Path) -> None:
        self.where = f"{path}: stack `{name}`"
        self.start = yaml_files.place(self.where, name)
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name):
            raise BadInput(f"{self.start}: a name takes only letters, digits, dots, dashes and underscores")
        self.given = yaml_files.mapping(value, _KEYS, self.where)

    def recipe(self) -> Recipe:
        python = self._matching("python", r"3\.\d+(\.\d+)?", "a version such as 3.11")
        cuda = self._matching("cuda", r"|\d+(\.\d+)?", "a version such as 12.0")
        floating = self._matching("floating", r"(?i)|releases|pre-releases", "releases or pre-releases").lower()
        conda, omit, pip = (
            yaml_files.texts(self.given.get(key, []), self.where, key) for key in ("conda", "omit", "pip")
        )
        if not conda and not pip:
            raise BadInput(f"{self.start}: lists no package under `conda` or `pip`")
        places = {
            key: [yaml_files.place(self.where, line) for line in self.given.get(key, [])] for key in ("conda", "pip")
        }
        for where, line in zip([self.start, *places["conda"], *places["pip"]], [python, *conda, *pip], strict=True):
            check_digits(where, line)
        pip = tuple(map(self._requirement, self.given.get("pip", [])))
        check_conda(zip(places["conda"], conda, strict=True))
        check_pip(zip(places["pip"], pip, strict=True))
        channels = dict.fromkeys(["conda-forge", *filter(None, (split_channel(spec)[0] for spec in conda))])
        return Recipe(python, conda, omit, pip, cuda, floating, tuple(channels))

    def fallback(self, entries: dict[str, Entry]) -> Entry | None:
        name = self.text("fallback")
        if name and name not in entries:
            where = yaml_files.place(self.where, self.given["fallback"])
            raise BadInput(f"{where}: `fallback` must name a stack of this file.{yaml_files.suggestion(name, entries)}")
        return entries.get(name)

    def text(self, key: str) -> str:
        return yaml_files.text(self.given[key], self.where, key) if key in self.given else ""

    def _matching(self, key: str, pattern: str, expected: str) -> str:
        if not re.fullmatch(pattern, self.text(key)):
            where = yaml_files.place(self.where, self.given[key]) if key in self.given else self.start
            raise BadInput(f"{where}: `{key}` must be {expected}")
        return self.text(key)

    def _requirement(self, text: str) -> str:
        try:
            name = Requirement(text.strip()).name
        except (InvalidRequirement, RecursionError):
            where = yaml_files.place(self.where, text)
            raise BadInput(f"{where}: `{redact(text)}` is not a pip requirement") from None
        return pip_name(name) + text.strip().removeprefix(name)
