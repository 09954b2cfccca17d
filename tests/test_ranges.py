"""Our matcher of ranges, which needs no library, agrees with `packaging`."""

from itertools import product

import pytest
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from gnnrepro.model.ranges import is_within

VERSIONS = ["0.9.1", "1.5", "1.10.2", "2", "2.0.0", "2.1.0", "2.1.2", "2.1.0.post104", "2.1.0a0+git1", "2.16.0+cu121"]
BOUNDS = ["1.5", "1.10", "2.0", "2.1.0", "2.1.1", "2.1.0rc1", "2.1.dev0", "2.1.0.post1", "2.1.0.1"]
CLAUSES = [sign + bound for sign, bound in product(["<", "<=", "==", "!=", ">=", ">", "~=", ">= "], BOUNDS)]


@pytest.mark.parametrize("version", VERSIONS)
def test_it_agrees_with_packaging_on_base_versions(version):
    for ranges in [*CLAUSES, "", "==2.*", "==2.1.*", "!=2.1.*, <3", ">1.5,<=2", "<1 || ==2.1", "==2.1.0+cpu"]:
        right = any(Version(version).base_version in SpecifierSet(part) for part in ranges.split("||"))
        assert is_within(version, ranges) == right, ranges


def test_what_is_no_version_is_in_no_range():
    assert not is_within("absent", "") and not is_within("", "<9")
