"""Options that several commands share."""

from argparse import ArgumentParser
from pathlib import Path

from gnnrepro.runner.stacks.matrix import MATRIX

STACK_HELP = "a name in matrix.yaml; an interpreter, venv or conda prefix; a requirements or conda file; or a project"


def add_matrix(parser: ArgumentParser) -> None:
    parser.add_argument("--matrix", type=Path, default=MATRIX, metavar="FILE", help="a matrix file of your own")


def add_with(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--with",
        dest="requirements",
        action="append",
        default=[],
        metavar="REQUIREMENT",
        help="change a package, as in torch==2.7.1; repeatable",
    )
