"""The settings of uv on this machine that decide which files it installs."""

import os
from pathlib import Path
from typing import Any

from gnnrepro.runner.stacks.toml_files import read_toml

# Each is a key of uv.toml, and in capitals after `UV_` a variable.
_CHOICES = (
    *("index", "default-index", "index-url", "extra-index-url", "find-links", "no-index", "index-strategy"),
    *("torch-backend", "exclude-newer", "prerelease", "resolution", "fork-strategy", "no-binary", "no-build"),
    *("constraint", "override", "exclude", "constraint-dependencies", "override-dependencies"),
)


def uv_variables() -> dict[str, str]:
    names = (f"UV_{choice.upper().replace('-', '_')}" for choice in _CHOICES)
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def uv_tables() -> list[tuple[Path, dict[str, Any]]]:
    """From the user's uv.toml, then the system's. Each comes with its file."""
    found = []
    for path in _files():
        settings = read_toml(path)
        for table in (settings.get("pip"), settings):
            if isinstance(table, dict) and (chosen := {key: table[key] for key in _CHOICES if key in table}):
                found.append((path, chosen))
    return found


def _files() -> list[Path]:
    get = os.environ.get
    if named := get("UV_CONFIG_FILE"):
        return [Path(named).absolute()]
    if get("UV_NO_CONFIG", "").lower() in ("1", "true", "yes", "on"):
        return []
    if os.name == "nt":
        user, system = [get("APPDATA", "")], [get("PROGRAMDATA", "")]
    else:
        user = [get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")]
        system = [*(get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"), "/etc"]
    levels = ([Path(folder, "uv", "uv.toml") for folder in folders] for folders in (user, system))
    return [path for level in levels for path in list(filter(os.path.isfile, level))[:1]]
