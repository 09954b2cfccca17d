"""List the stacks of the matrix and those that are built, or fetch, lock or remove some."""

from argparse import ArgumentParser, Namespace

from gnnrepro.model.errors import BadInput, CannotTell, Exit
from gnnrepro.model.files import check_writable
from gnnrepro.runner.commands import options
from gnnrepro.runner.processes import progress
from gnnrepro.runner.stacks import cache, conda
from gnnrepro.runner.stacks.builder import build
from gnnrepro.runner.stacks.matrix import Entry, read_matrix
from gnnrepro.runner.stacks.recipe import name_in
from gnnrepro.runner.stacks.releases import releases_of
from gnnrepro.runner.stacks.sources import Source, read_source
from gnnrepro.runner.stacks.stack import base_of, check_requirements, prepare
from gnnrepro.runner.yaml_files import suggestion


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--fetch", nargs="+", metavar="STACK", help="build stacks ahead, as they are and as --with changes them")
    add("--remove", nargs="+", metavar="NAME", help="remove built stacks, by name or key")
    add("--remove-all", action="store_true", help="remove every built stack, and the downloads")
    add("--lock", nargs="+", metavar="NAME", help="solve stacks of the matrix, and write their locks")
    options.add_with(parser)
    options.add_matrix(parser)


def main(args: Namespace) -> Exit:
    if args.fetch:
        return _fetch([read_source(name, args.matrix) for name in args.fetch], check_requirements(args.requirements))
    if args.requirements:
        raise BadInput("--with needs --fetch STACK")
    entries = read_matrix(args.matrix)
    if args.remove_all:
        _remove([built.key for built in cache.all_built()])
        cache.remove_leftovers()
    elif args.remove:
        _remove(args.remove)
    elif args.lock:
        _lock(args.lock, entries)
    else:
        _list(entries)
    return Exit.GOOD


def _fetch(sources: list[Source], requirements: list[str]) -> Exit:
    code = Exit.GOOD
    for source in sources:
        try:
            print(f"Ready: {prepare(source).name}")
            if requirements:
                print(f"Ready: {prepare(source, requirements).name}")
                for line in requirements:  # For bisect.
                    releases_of(name_in(line), *base_of(source)[1:])
        except CannotTell as error:  # One stack must not hold up the others.
            progress(str(error))
            code = Exit.CANNOT_TELL
    return code


def _list(entries: dict[str, Entry]) -> None:
    width = max(map(len, entries))
    print("In the matrix:")
    for name, entry in entries.items():
        print(f"  {name:{width}}  Python {entry.recipe.python:4}  {entry.about}")
    print(f"\nBuilt, in {cache.cache_folder()}:")
    for built in cache.all_built():
        print(f"  {built.key}  {cache.bytes_in(built.folder) / 1e9:5.2f} GB  {built.name}")
    total = cache.bytes_in(cache.cache_folder()) / 1e9
    print(f"  {'in all':12}  {total:5.2f} GB  with the downloads, whose files the stacks share")


def _remove(names: list[str]) -> None:
    everything = cache.all_built()
    known = [label for built in everything for label in (built.key, built.name)]
    for name in names:
        if name not in known:
            raise BadInput(f"no built stack is called `{name}`.{suggestion(name, known)}")
    gone: set[str | None] = set()
    # A layer is of no use without the stack beneath it, and sorts after it.
    for built in sorted(everything, key=lambda built: "base" in built.details):
        if built.key in names or built.name in names or built.details.get("base", "") in gone:
            cache.remove(built)
            gone.add(str(built.folder))
            print(f"Removed {built.name} ({built.key})")


def _lock(names: list[str], entries: dict[str, Entry]) -> None:
    for name in names:
        if name not in entries:
            raise BadInput(f"`{name}` is not a stack of the matrix.{suggestion(name, entries)}")
        if entries[name].recipe.floating:
            raise BadInput(f"`{name}` is a floating stack, which has no lock")
        check_writable(entries[name].lock_file(conda.platform()))
    for name in names:
        entries[name].save_lock(conda.platform(), build(name, entries[name].recipe)[1])
        print(f"Wrote {entries[name].lock_file(conda.platform())}")
