"""A throwaway PostgreSQL cluster, which a test may stop and start."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.server import free_port


class Postgres:
    def __init__(self, programs):
        self.programs, self.port, self._names = Path(programs), free_port(), itertools.count()
        self.folder = tempfile.mkdtemp(prefix="slgpn-postgres-")
        self.user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--auth=trust", "--username=slgpn", "--encoding=UTF8", "--no-sync")
        self.start()

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}"
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", f"{self.folder}/log")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self):
        name, base = f"test{next(self._names)}", f"postgresql://slgpn@127.0.0.1:{self.port}"
        with psycopg.connect(f"{base}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{base}/{name}"

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder, *arguments]
        subprocess.run(
            command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL
        )
