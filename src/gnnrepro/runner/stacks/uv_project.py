"""A project with a uv.lock."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gnnrepro.model.errors import BadInput, CannotTell
from gnnrepro.model.packages import LIBRARIES
from gnnrepro.runner.stacks import indexes
from gnnrepro.runner.stacks.indexes import MAIN, PAGE
from gnnrepro.runner.stacks.pypi import uv
from gnnrepro.runner.stacks.recipe import Recipe, name_in
from gnnrepro.runner.stacks.toml_files import read_lock, read_toml
from gnnrepro.runner.stacks.uv_config import uv_variables


class UvProject:
    # They change what `uv sync` installs from one lock.
    VARIABLES = ("UV_PYTHON", "UV_NO_DEV", "UV_NO_GROUP", "UV_NO_DEFAULT_GROUPS", "UV_NO_EDITABLE")

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        locked = read_lock(folder / "uv.lock")["package"]
        # In an export, their lines have no name.
        self._local = [
            name_in(each["name"]) for each in locked if {"editable", "directory", "path"} & {*each["source"]}
        ]
        project = read_toml(folder / "pyproject.toml")
        tool = project.get("tool", {}).get("uv", {})
        # The name of each optional part, by the flag that installs it.
        self.parts: dict[str, str] = {
            **{f"--extra={name}": name for name in project.get("project", {}).get("optional-dependencies", {})},
            **{f"--group={name}": name for name in project.get("dependency-groups", {})},
            **({"--all-packages": "workspace"} if "workspace" in tool else {}),
        }
        # uv ignores the settings in pyproject.toml if there is a uv.toml.
        file = folder / ("uv.toml" if (folder / "uv.toml").is_file() else "pyproject.toml")
        options = indexes.options_of_uv_table(read_toml(file) if file.name == "uv.toml" else tool, file)
        main = [option for option in options if option.startswith(MAIN)][:1]
        options = [*main, *(option for option in options if not option.startswith(MAIN)), *self._explicit_pages(tool)]
        self.recipe = Recipe("", pip_options=tuple(dict.fromkeys(options)), skips_pip_config=True)

    def check_lock(self, name: str) -> None:
        """Each time, since a member of a workspace or a file of dynamic dependencies may have changed."""
        # To uv, a machine with another index than the lock's is a reason to lock again. So first we ask without it.
        with tempfile.TemporaryDirectory() as empty:
            plain = dict.fromkeys([*uv_variables(), "UV_CONFIG_FILE"], "") | {
                "XDG_CONFIG_HOME": empty,
                "APPDATA": empty,
            }
            first = self._complaint(name, plain | {"UV_OFFLINE": "1"})
        if not first or not (last := self._complaint(name, indexes.variables_for(self.recipe))):
            return
        if re.search("needs to be updated|No solution found", str(last)) and "Failed to build" not in str(last):
            raise BadInput(f"{self.folder / 'uv.lock'}: is stale: it does not match pyproject.toml. Run `uv lock`.")
        raise BadInput(str(last)) if re.search(r"Failed to parse:? `", str(last)) else last

    def libraries(self, flags: Sequence[str]) -> dict[str, set[str]] | None:
        """The versions of each library that these parts install, or None if the parts exclude each other."""
        try:
            pins = self._uv(["export", "--frozen", "--no-hashes", *flags], f"{self.folder}: cannot read its uv.lock")
        except CannotTell as error:
            if re.search("incompatible with the .*conflicts", str(error)):
                return None
            raise
        found = {name: {""} for name in self._local if name in LIBRARIES}
        for pin in pins.splitlines():
            if name_in(pin) in LIBRARIES:
                found.setdefault(name_in(pin), set()).add(pin.split()[0].partition("==")[2])
        return found

    def install(self, name: str, flags: Sequence[str], prefix: Path) -> None:
        variables = indexes.variables_for(self.recipe) | {"UV_PROJECT_ENVIRONMENT": str(prefix)}
        failure = f"{name}: cannot be installed from its uv.lock"
        self._uv(["sync", "--frozen", "--compile-bytecode", *flags], failure, **variables)

    def _complaint(self, name: str, variables: dict[str, str]) -> CannotTell | None:
        try:
            self._uv(["lock", "--check"], f"{name}: cannot tell whether its uv.lock is current", **variables)
        except CannotTell as error:
            return error
        return None

    def _uv(self, arguments: Sequence[str], failure: str, **variables: str) -> str:
        overruling = dict.fromkeys(["UV_FROZEN", "UV_LOCKED", "UV_PROJECT", "UV_WORKING_DIR"], "")
        return uv(arguments, failure, cwd=self.folder, **overruling, **variables)

    def _explicit_pages(self, tool: dict[str, Any]) -> Iterator[str]:
        """An explicit index serves only the packages that name it, so each gets its own page there."""
        explicit = {index.get("name"): index for index in tool.get("index", []) if index.get("explicit")}
        for package, sources in tool.get("sources", {}).items():
            for source in sources if isinstance(sources, list) else [sources]:
                if index := explicit.get(source.get("index", "")):
                    link = indexes.located(index["url"], self.folder)
                    yield f"{PAGE} {link}" if index.get("format") == "flat" else indexes.page_in(link, package)
