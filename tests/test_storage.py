import errno
import os

import pytest

from slgpn.errors import InvalidInput
from slgpn.storage import check_writable, write_whole

WRITERS = [("backup",), ("catalogs", "export", "default", "--out")]


def full(_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_file_is_replaced_and_nothing_else_is_left(tmp_path):
    path = tmp_path / "new" / "model.slgpn"
    write_whole(path, b"old")
    write_whole(path, b"new")
    assert [(file.name, file.read_bytes()) for file in path.parent.iterdir()] == [
        (path.name, b"new")
    ]


def test_a_full_disk_leaves_the_old_file_as_it_was(tmp_path, monkeypatch):
    path = tmp_path / "model.slgpn"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InvalidInput, match="No space left"):
        write_whole(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("name", [".", "file/model.slgpn"])
def test_a_place_that_takes_no_file_is_refused_beforehand(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(InvalidInput, match=tmp_path.name):
        check_writable(tmp_path / name)


@pytest.mark.parametrize("command", WRITERS, ids=" ".join)
def test_a_copy_that_does_not_reach_the_disk_is_not_left(run, command, tmp_path, monkeypatch):
    run("catalogs", "list")
    monkeypatch.setattr(os, "fsync", full)
    assert f"{tmp_path / 'copy'}: No space left" in run(*command, tmp_path / "copy", code=1).err
    assert [file.name for file in tmp_path.iterdir()] == ["data"]


@pytest.mark.parametrize("command", WRITERS, ids=" ".join)
def test_a_copy_to_a_missing_folder_is_refused_by_its_own_name(run, command, tmp_path):
    run("catalogs", "list")
    path = tmp_path / "unmounted" / "copy"
    assert f"Cannot write {path}: No such file" in run(*command, path, code=1).err
