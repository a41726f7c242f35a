"""Files that the user names: nothing is replaced unasked, and a failed write leaves things as they were."""

import errno
import os
import stat
from pathlib import Path

import pytest

from debate.errors import InputError
from debate.report import require_writable, write

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions, links and limits")


@pytest.fixture
def memo(tmp_path):
    (tmp_path / "shared").mkdir()
    (memo := tmp_path / "shared" / "memo.md").write_bytes(b"mine")
    return memo


@posix
@pytest.mark.parametrize("target", ["memo.md", "missing.md", "link.md"])
def test_a_link_counts_as_taken_wherever_it_leads(memo, target):
    (link := memo.with_name("link.md")).symlink_to(target)
    with pytest.raises(InputError, match="--force"):
        write(link, b"report", replace=False)
    assert (memo.read_bytes(), set(memo.parent.iterdir())) == (b"mine", {memo, link})


@posix
@pytest.mark.parametrize("mode", [0o400, 0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions_and_its_links(memo, mode):
    memo.chmod(mode)
    (link := memo.with_name("link.md")).symlink_to(memo)
    write(link, b"report", replace=True)
    assert (memo.read_bytes(), stat.S_IMODE(memo.stat().st_mode), link.is_symlink()) == (b"report", mode, True)


@posix
def test_only_a_regular_file_is_replaced(memo):
    os.mkfifo(pipe := memo.with_name("pipe.md"))
    with pytest.raises(InputError, match="not a regular file"):
        write(pipe, b"report", replace=True)
    assert pipe.is_fifo()


@posix
@pytest.mark.parametrize(("name", "replace"), [("memo.md", True), ("new.md", False)])
def test_a_write_that_runs_out_of_room_leaves_nothing(memo, name, replace):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(InputError, match="Cannot write"):
            write(memo.with_name(name), b"report" * 10, replace=replace)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (memo.read_bytes(), list(memo.parent.iterdir())) == (b"mine", [memo])


def test_the_draft_is_a_sibling_and_goes_if_windows_refuses_the_move(memo, monkeypatch):
    drafts = []

    def refuse(draft, target):
        drafts.append(draft)
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(InputError, match="not open"):
        write(memo, b"report", replace=True)
    assert [draft.parent for draft in drafts] == [memo.parent]  # so it inherits the folder's access list
    assert (memo.read_bytes(), list(memo.parent.iterdir())) == (b"mine", [memo])


@pytest.mark.parametrize("action", [lambda memo: write(memo, b""), lambda memo: require_writable(memo.parent)])
def test_an_unwritable_folder_is_tried_once(memo, monkeypatch, action):
    tried = []

    def refuse(path, mode):
        tried.append(mode)
        raise PermissionError(errno.EACCES, "Access is denied")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="denied"):
        patch.setattr(Path, "open", refuse)
        action(memo)
    assert tried == ["xb"]
