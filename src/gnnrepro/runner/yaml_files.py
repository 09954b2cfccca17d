"""Reading the YAML that people type."""

from collections.abc import Collection, Hashable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from gnnrepro.model.errors import BadInput
from gnnrepro.runner.processes import redact
from gnnrepro.runner.text_files import check_format, read_typed

_NOTHING = ("", "~", "null", "Null", "NULL")
_MOST_MERGED_KEYS = 100


class _Scalar(str):
    line: int


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that 3.10 stays 3.10, and refuses a key that would replace its twin."""

    def construct_scalar(self, node: yaml.ScalarNode) -> _Scalar:
        scalar = _Scalar(super().construct_scalar(node))
        scalar.line = node.start_mark.line + 1
        return scalar

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        own = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value.lower() in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` appears twice", problem_mark=key.start_mark)
            seen.add(key.value.lower())
        merged = own.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict) or len(base) > _MOST_MERGED_KEYS:
                raise yaml.MarkedYAMLError(problem="`<<` takes the alias of an entry", problem_mark=node.start_mark)
            own = base | own
        return own


def read_versioned(path: Path, key: str, what: str) -> Any:
    """What stands under `key` in a file of ours. Its format comes first, since a newer one may have other keys."""
    data = parse_yaml(read_typed(path), path)
    check_format(path, {name.lower(): data[name] for name in data} if isinstance(data, dict) else data, what)
    return mapping(data, ("format", key), str(path)).get(key, [])


def parse_yaml(source: str, path: Path) -> Any:
    try:
        return yaml.load(source, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = "it has a tab where YAML needs spaces" if r"'\t'" in str(error.problem) else error.problem
        raise BadInput(f"{path}{line}: not valid YAML: {cause}") from None
    except yaml.reader.ReaderError as error:
        line_number = source.count("\n", 0, error.position) + 1
        raise BadInput(f"{path}, line {line_number}: not valid YAML: it has a control character") from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:  # The last two: a bad `\U` escape.
        raise BadInput(f"{path}: not valid YAML: {redact(str(error))}") from None


def suggestion(typed: str, choices: Collection[str]) -> str:
    close = get_close_matches(typed.lower(), list(choices), n=1)
    return f" Did you mean `{close[0]}`?" if close else ""


def place(where: str, value: object) -> str:
    """With the line on which the value starts, if it has one."""
    while isinstance(value, list | dict):
        value = next(iter(value), None)
    return f"{where}, line {value.line}" if isinstance(value, _Scalar) else where


def mapping(value: object, keys: Collection[str], where: str) -> dict[str, Any]:
    """With keys in lower case, and without those that have no value."""
    if not isinstance(value, dict):
        raise BadInput(f"{place(where, value)}: expected `key: value` lines, with keys from {', '.join(keys)}")
    for key in value:
        if key.lower() not in keys:
            raise BadInput(f"{place(where, key)}: unknown key `{key}`.{suggestion(key, keys)}")
    return {key.lower(): item for key, item in value.items() if item not in _NOTHING}


def text(value: object, where: str, key: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise BadInput(f"{place(where, value)}: `{key}` needs one value here")
    return value.strip()


def texts(value: object, where: str, key: str) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise BadInput(f"{place(where, value)}: `{key}` needs a list, as in [a, b]")
    return tuple(text(item, where, key) for item in value)
