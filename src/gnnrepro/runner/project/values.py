"""What an expression of a project may stand for, as far as its source shows."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from gnnrepro.runner.project.scopes import Expression, Scope


class Vague(Enum):
    UNKNOWN = auto()
    FROM_OUTSIDE = auto()  # An argument from a caller that the project does not hold.
    SOMETHING = auto()  # Not None.
    PLAIN = auto()  # Not None, and no object of torch, DGL or PyG.


@dataclass(frozen=True, slots=True)
class Literal:
    """1, 1.0 and True are three values."""

    kind: type
    value: Any


@dataclass(frozen=True, slots=True)
class Library:
    """A module, class or function of torch, DGL or PyG. `module` is the part of its name that is imported as one."""

    name: str
    module: str
    imported_at: Expression | None = None


@dataclass(frozen=True, slots=True)
class Instance:
    """Of a library's class, by name, or of the project's. `made` is the call that made it."""

    kind: str | Scope
    made: Expression | None = None


@dataclass(frozen=True, slots=True)
class Member:
    """A method or attribute that an instance has from the library's class `owner`."""

    owner: str
    name: str
    of: Instance


@dataclass(frozen=True, slots=True)
class Defined:
    """A function or class of the project. A bound one gets its first argument by itself."""

    scope: Scope
    is_bound: bool = False


@dataclass(frozen=True, slots=True)
class Own:
    """A module or package of the project, by its path without a suffix."""

    path: str


@dataclass(frozen=True, slots=True)
class Foreign:
    """A name of another package, or a builtin."""

    name: str


@dataclass(frozen=True, slots=True)
class Parent:
    """What `super()` gives."""

    of: Scope


@dataclass(frozen=True, slots=True)
class Extras:
    """A function's `**kwargs`."""

    of: Scope


@dataclass(frozen=True, slots=True)
class Container:
    """A list or dict. An entry's key is None where the source does not show it. `is_whole` if it shows all entries."""

    entries: tuple[tuple[Any, Expression], ...]
    is_dict: bool
    is_whole: bool


class Call(NamedTuple):
    """A call, and how many parameters are filled before its first argument."""

    at: Expression
    skipped: int


Value = Vague | Literal | Library | Instance | Member | Defined | Own | Foreign | Parent | Extras | Container
Values = frozenset[Value]


def just(*values: Value) -> Values:
    return frozenset(values)


def literal(value: Any) -> Values:
    return just(Literal(type(value), value))


NOTHING, NONE = just(), literal(None)
UNKNOWN, SOMETHING, PLAIN = just(Vague.UNKNOWN), just(Vague.SOMETHING), just(Vague.PLAIN)
