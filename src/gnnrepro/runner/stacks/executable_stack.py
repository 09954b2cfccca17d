"""Some builds of torch ask for an executable stack that they never use, and glibc 2.41 refuses to load them."""

import shutil
import sys
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile


def clear_requests(prefix: Path) -> None:
    """On any C library, since a cache outlives an upgrade of the system, and other machines may share it."""
    if sys.platform != "linux":
        return
    for library in list(prefix.rglob("*.so*")):
        is_alias = library.is_symlink() and not library.readlink().is_absolute()
        if library.is_file() and not is_alias and (change := _cleared_header(library)):
            _rewrite(library, *change)


def _cleared_header(library: Path) -> tuple[int, bytes] | None:
    """Where the request lies in the file, and what to put in its place."""
    with library.open("rb") as file:
        try:
            elf = ELFFile(file)
            for place in range(elf.num_segments()):
                offset = elf["e_phoff"] + place * elf["e_phentsize"]
                file.seek(offset)
                header = elf.structs.Elf_Phdr.parse_stream(file)
                if header.p_type == "PT_GNU_STACK" and header.p_flags & P_FLAGS.PF_X:
                    header.p_flags &= ~P_FLAGS.PF_X
                    return offset, elf.structs.Elf_Phdr.build(header)
        except ELFError:  # Not a library, whatever its name.
            pass
    return None


def _rewrite(library: Path, offset: int, header: bytes) -> None:
    """In a copy: the file is a link into a cache of downloads, which the user's own environments may share."""
    draft = library.with_name(f".{library.name}.draft")
    shutil.copyfile(library, draft)
    with draft.open("r+b") as file:
        file.seek(offset)
        file.write(header)
    shutil.copymode(library, draft)
    draft.replace(library)
