"""A file is written whole or not at all."""

import os
import subprocess
import sys

import pytest

from gnnrepro.model.errors import BadInput
from gnnrepro.model.files import check_writable, write_text

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX limits, links or devices")
WRITE = """
import os, pathlib, sys
from gnnrepro.model.files import check_writable, write_text
{}
check_writable(pathlib.Path(sys.argv[1]))
write_text(pathlib.Path(sys.argv[1]), "new" * 1000)
"""


def write_in_a_process(path, before="", after="", **streams):
    command = [sys.executable, "-B", "-c", WRITE.format(before) + after, path]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **streams)


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "results.json").write_text("earlier")
    return tmp_path / "results.json"


@posix
def test_running_out_of_room_leaves_the_earlier_file_and_no_litter(earlier):
    done = write_in_a_process(earlier, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))")
    assert f"BadInput: {earlier}: cannot be written" in done.stderr
    assert earlier.read_text() == "earlier" and list(earlier.parent.iterdir()) == [earlier]


def test_dying_while_writing_leaves_the_earlier_file(earlier):
    assert write_in_a_process(earlier, "os.fsync = lambda _: os._exit(9)").returncode == 9
    assert earlier.read_text() == "earlier" and list(earlier.parent.glob("*.json")) == [earlier]
    write_text(earlier, "later")
    assert earlier.read_text() == "later"


@posix
def test_a_link_stays_a_link_and_a_private_file_private(earlier):
    earlier.chmod(0o600)
    link = earlier.with_name("link")
    link.symlink_to(earlier)
    write_text(link, "later")
    assert link.is_symlink() and earlier.read_text() == "later" and earlier.stat().st_mode & 0o777 == 0o600


@posix
def test_standard_output_is_written_in_order_even_if_it_is_a_file(earlier):
    with earlier.open("w") as output:
        write_in_a_process("/dev/fd/1", "print('before')", "print('after')", stdout=output)
    assert earlier.read_text() == f"before\n{'new' * 1000}after\n"


@posix
def test_the_longest_name_can_be_written(tmp_path):
    write_text(tmp_path / ("a" * 255), "text")
    assert (tmp_path / ("a" * 255)).read_text() == "text"


def test_a_bad_place_is_refused_before_the_work(earlier):
    for path, cause in ((earlier.parent, "is a folder"), (earlier / "below", "not a writable folder")):
        with pytest.raises(BadInput, match=cause):
            check_writable(path)
