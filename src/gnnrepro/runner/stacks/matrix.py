"""Reading matrix.yaml, and the locks kept beside it."""

import re
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import check_format, read_json, write_json
from gnnrepro.model.suite import ROOT
from gnnrepro.runner import yaml_files
from gnnrepro.runner.stacks.recipe import Lock, Recipe

MATRIX = ROOT / "matrix.yaml"
DEFAULT = "default"
_KEYS = ("about", "python", "conda", "omit", "pip", "cuda", "floating")
_FLOATING = ("releases", "pre-releases")


@dataclass(frozen=True)
class Entry:
    name: str
    about: str
    recipe: Recipe
    matrix: Path

    def lock_file(self, platform: str) -> Path:
        return self.matrix.parent / "locks" / platform / f"{self.name}.json"

    def lock(self, platform: str) -> Lock | None:
        """The lock for this platform, unless there is none or the recipe has changed since."""
        path = self.lock_file(platform)
        if not path.exists():
            return None
        data = read_json(path)
        check_format(path, data, 1, "lock file")
        if data.get("recipe") != self.recipe.digest:
            return None
        return Lock(*(yaml_files.texts(data.get(key), f"{path}: {key}") for key in ("conda", "pip")))

    def save_lock(self, platform: str, lock: Lock) -> None:
        data = {"format": 1, "recipe": self.recipe.digest, "conda": lock.conda, "pip": lock.pip}
        write_json(self.lock_file(platform), data)


def read_matrix(path: Path = MATRIX) -> dict[str, Entry]:
    data = yaml_files.read_yaml(path)
    check_format(path, data, 1, "matrix file")
    stacks = yaml_files.mapping(data, ("format", "stacks"), str(path)).get("stacks")
    if not isinstance(stacks, dict) or not stacks:
        raise BadInput(f"{path}: `stacks` must name at least one stack")
    return {name: _entry(name, fields, path) for name, fields in stacks.items()}


def _entry(name: str, value: object, path: Path) -> Entry:
    where = f"{path}: stack `{name}`"
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name):
        raise BadInput(f"{where}: a name takes only letters, digits, dots, dashes and underscores")
    fields = yaml_files.mapping(value, _KEYS, where)
    conda, omit, pip = (yaml_files.texts(fields.get(key, []), f"{where}: {key}") for key in ("conda", "omit", "pip"))
    about, python, cuda, floating = (
        yaml_files.text(fields[key], f"{where}: {key}") if key in fields else ""
        for key in ("about", "python", "cuda", "floating")
    )
    if not re.fullmatch(r"3\.\d+(\.\d+)?", python):
        raise BadInput(f"{where}: `python` must be a version such as 3.11")
    if cuda and not re.fullmatch(r"\d+(\.\d+)?", cuda):
        raise BadInput(f"{where}: `cuda` must be a version such as 12.0")
    if floating and floating not in _FLOATING:
        raise BadInput(f"{where}: `floating` must be {' or '.join(_FLOATING)}")
    if not conda and not pip:
        raise BadInput(f"{where}: lists no package under `conda` or `pip`")
    for requirement in pip:
        try:
            Requirement(requirement)
        except InvalidRequirement:
            raise BadInput(f"{where}: `{requirement}` is not a pip requirement") from None
    return Entry(name, about, Recipe(python, conda, omit, pip, cuda, floating), path)
