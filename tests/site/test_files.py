"""What `gnnrepro report` reads, and what it may replace."""

import pytest

from gnnrepro.model.errors import BadInput
from gnnrepro.model.results import Result, Run, StackInfo, write_run
from gnnrepro.runner.nightly.nights import write_night
from gnnrepro.runner.site.columns import read_runs
from gnnrepro.runner.site.folder import write_site
from gnnrepro.runner.site.pages import render_site


def site_of(*stacks):
    tests = [Result("imports::torch", "failed", message="half a character: \ud83d")]
    return render_site({name: Run(StackInfo(name), tests) for name in stacks}, {}, {}, {})


def test_files_folders_and_a_merged_file_give_the_same_runs(samples, tmp_path):
    folder = samples / "tonight"
    runs = read_runs([folder])
    write_night(tmp_path / "merged.json", runs, {}, "")
    (tmp_path / "saved").mkdir()
    for file in folder.iterdir():
        (tmp_path / "saved" / file.name.upper()).write_text(file.read_text(), encoding="utf-16", newline="\r\n")
    assert len(runs) == 5
    for paths in (sorted(folder.iterdir()), [folder, folder / "0.json"], [tmp_path], [tmp_path / "saved"]):
        assert read_runs(paths) == runs
    assert list(read_runs([folder], order=["old", "absent", "latest"]))[:3] == ["old", "latest", "default"]


def test_runs_of_one_name_are_all_kept(tmp_path):
    for name in ("laptop.json", "server.json", "again/server.json"):
        write_run(tmp_path / name, Run(StackInfo("current"), []))
    names = list(read_runs([tmp_path, tmp_path / "again"]))
    assert names == ["current (laptop)", "current (server)", "current (server)'"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "has no results file"),
        ('{"format": 1, "tests": [', "cut off"),
        ("[]", "not a results file"),
        ('{"format": 2, "runs": {}}', "format 2"),
        ('{"format": 1, "runs": {}}', "has no runs"),
    ],
)
def test_bad_results_are_named(tmp_path, content, cause):
    if content:
        (tmp_path / "a.json").write_text(content)
    with pytest.raises(BadInput, match=f"{tmp_path.name}.*{cause}"):
        read_runs([tmp_path])


def test_a_missing_earlier_run_is_bad_input(samples, report_command, tmp_path):
    done = report_command(samples / "tonight", "--previous", tmp_path / "typo.json", "--out", tmp_path / "site")
    assert (done.returncode, "typo.json" in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_a_new_site_replaces_the_old_and_nothing_else(tmp_path):
    write_site(tmp_path, site_of("old", "kept", "Kept"))
    (tmp_path / "stacks" / "mine.html").write_text("mine")
    assert len({path.name.lower() for path in (tmp_path / "stacks").iterdir()}) == 4
    write_site(tmp_path, site_of("kept", "new"))
    assert sorted(path.stem for path in (tmp_path / "stacks").iterdir()) == ["kept", "mine", "new"]


def test_a_page_of_the_users_own_is_never_replaced(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(BadInput, match="would be lost"):
        write_site(tmp_path, site_of("a"))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
