"""pip's settings, from the files and variables that it reads, in its order."""

import configparser
import os
import re
import sys
from pathlib import Path

import platformdirs

from gnnrepro.model.errors import BadInput
from gnnrepro.runner.text_files import read_text

_NAME = "pip.ini" if os.name == "nt" else "pip.conf"


def pip_settings(prefix: Path | None = None) -> dict[str, str]:
    """As `pip install` has them, in the environment at `prefix` if one is given."""
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for path in filter(os.path.isfile, _files(prefix)):
        parser = configparser.RawConfigParser()
        try:
            parser.read_string(read_text(path))
        except configparser.Error as error:  # Its own words quote the line, which may hold a password.
            line = getattr(error, "lineno", None) or getattr(error, "errors", [[1]])[0][0]
            raise BadInput(f"{path}, line {line}: pip needs a [section], then each `name = value` once") from None
        for section in filter(parser.has_section, sections):
            found = {_normal(name): value for name, value in parser.items(section)}
            if re.search(r"""^["']|\s[#;]""", found.get("index-url", "")):
                raise BadInput(
                    f"{path}: pip takes quotes or a comment as part of the link in `index-url`. Remove them."
                )
            sections[section] |= found
    variables = {_normal(name[4:]): value for name, value in os.environ.items() if name.startswith("PIP_")}
    return {name: value for layer in (*sections.values(), variables) for name, value in layer.items() if value}


def _normal(name: str) -> str:
    return name.lower().replace("_", "-").removeprefix("--")


def _files(prefix: Path | None) -> list[Path]:
    named = os.environ.get("PIP_CONFIG_FILE", "")
    if named == os.devnull:
        return []
    home = Path(os.path.expanduser("~"))
    system = platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep)
    system += ["/etc"] if sys.platform == "linux" else []
    current = platformdirs.user_config_path("pip", appauthor=False, roaming=True)
    if sys.platform == "darwin" and not current.is_dir():
        current = home / ".config" / "pip"
    user = [] if os.path.exists(named) else [home / ("pip" if os.name == "nt" else ".pip"), current]
    folders = [*map(Path, system), *user, *([prefix] if prefix else [])]
    return [*(folder / _NAME for folder in folders), *([Path(named)] if named else [])]
