"""Files that are whole or absent, however a run ends."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from slgpn.errors import InvalidInput


def check_writable(path: Path) -> None:
    """Make the folder of `path`, and fail now and not after the work if it takes no file."""
    with _draft(path, make_folder=True):
        pass


def write_whole(path: Path, data: bytes) -> None:
    with staged(path, make_folder=True) as draft:
        draft.write_bytes(data)


@contextmanager
def staged(path: Path, *, make_folder: bool = False) -> Iterator[Path]:
    """A file to write and close. Until it is safely on the disk, `path` stays as it was."""
    with _draft(path, make_folder=make_folder) as draft:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def _draft(path: Path, *, make_folder: bool) -> Iterator[Path]:
    try:
        if path.exists() and not path.is_file():
            raise InvalidInput(
                f"{path} is not a regular file. Name the file to write.", field="out"
            )
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".slgpn-", dir=path.parent) as folder:
            yield Path(folder, "draft")
    except OSError as error:
        raise InvalidInput(
            f"Cannot write {path}: {error.strerror}. Choose another place.", field="out"
        ) from error
