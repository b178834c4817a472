"""Writes the stored registry of the current schema: `python -m tests.registry.make_stored`."""

import lzma
import tempfile
from contextlib import closing
from pathlib import Path

from slgpn.records.assets import Sensor
from slgpn.records.submission import Submission
from slgpn.registry.backup import backup
from slgpn.registry.registry import Registry
from slgpn.registry.tables import SCHEMA_REVISION
from slgpn.settings import Settings
from tests.support.machine import hour, moving


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Registry.open(Settings(data_dir=folder))) as registry,
    ):
        for label in ("normal", "outer"):
            registry.enroll(label, [moving(label, seed, 0.25) for seed in range(2)], catalog="site")
        registry.labels.change_class("site", "outer", new_label="outer race")
        registry.refine(moving("normal", 9, 0.25), catalog="site")
        registry.assets.put([Sensor("wtg-1", "site")])
        registry.diagnose_batch(
            [Submission(moving("outer", 0, 0.25), None, "wtg-1", hour(n)) for n in range(3)]
        )
        registry.keys.create("scada")
        backup(registry.store.database, file := Path(folder, "copy"), lambda *_: None)
        with (Path(__file__).with_name("stored") / f"{SCHEMA_REVISION}.db.xz").open("xb") as out:
            out.write(lzma.compress(file.read_bytes()))


if __name__ == "__main__":
    main()
