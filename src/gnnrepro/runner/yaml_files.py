"""Reading the YAML that people type."""

from collections.abc import Collection, Hashable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import read_text
from gnnrepro.runner.processes import redact


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that 3.10 stays 3.10, and refuses a key that would replace its twin."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` appears twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> Any:
    try:
        # Text copied from a web page may have no-break spaces for its indents.
        return yaml.load(read_text(path).replace("\N{NO-BREAK SPACE}", " "), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{path}{line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(f"{path}: not valid YAML: {redact(str(error))}") from None


def suggestion(typed: str, choices: Collection[str]) -> str:
    close = get_close_matches(typed.lower(), list(choices), n=1)
    return f" Did you mean `{close[0]}`?" if close else ""


def mapping(value: object, keys: Collection[str], where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(f"{where}: expected `key: value` lines, with keys from {', '.join(keys)}")
    for key in value:
        if key.lower() not in keys:
            raise BadInput(f"{where}: unknown key `{key}`.{suggestion(key, keys)}")
    return {key.lower(): item for key, item in value.items()}


def text(value: object, where: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise BadInput(f"{where}: expected one value")
    return value.strip()


def texts(value: object, where: str) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise BadInput(f"{where}: expected a list")
    return tuple(text(item, where) for item in value)
