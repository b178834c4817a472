"""Files that are whole or absent, however a run ends."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from slgpn.errors import InvalidInput


def check_writable(path: Path) -> None:
    """Make the folder of `path`, and fail now and not after the work if it takes no file."""
    if path.exists() and not path.is_file():
        raise InvalidInput(f"{path} is not a regular file. Name the file to write.", field="out")
    with _staging(path):
        pass


def write_whole(path: Path, data: bytes) -> None:
    """Until `data` is safely on the disk, `path` stays as it was."""
    with _staging(path) as draft:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def _staging(path: Path) -> Iterator[Path]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".slgpn-", dir=path.parent) as folder:
            yield Path(folder, path.name)
    except OSError as error:
        raise InvalidInput(
            f"Cannot write {path}: {error.strerror}. Choose another place.", field="out"
        ) from error
