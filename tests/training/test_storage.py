import errno
import os

import pytest

from slgpn.errors import InvalidInput
from slgpn.training.storage import check_writable, write_whole


def test_a_file_is_replaced_and_nothing_else_is_left(tmp_path):
    path = tmp_path / "new" / "model.slgpn"
    write_whole(path, b"old")
    write_whole(path, b"new")
    assert [(file.name, file.read_bytes()) for file in path.parent.iterdir()] == [
        (path.name, b"new")
    ]


def test_a_full_disk_leaves_the_old_file_as_it_was(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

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
