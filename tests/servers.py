"""A throwaway PostgreSQL and a real `paraph serve`, for tests and benchmarks. Both are local to this machine."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def postgres_programs():
    """The folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    """A cluster in a temporary folder, reached through a socket in that folder."""

    def __init__(self, fsync=True):
        self._fsync = fsync

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="paraph-postgres-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--username=paraph", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def start(self):
        self._run(
            "pg_ctl", "start", "--log=log", f"--options=-c listen_addresses= -c fsync={self._fsync} -k {self.folder}"
        )

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", f"--mode={mode}")

    def new_database(self, encoding="UTF8"):
        """The URL of a new, empty database."""
        import psycopg

        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(host=str(self.folder), user="paraph", dbname="postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING {encoding}")
        return f"postgresql://paraph@/{name}?host={self.folder}"

    def _run(self, program, *arguments):
        call = [postgres_programs() / program, "--pgdata=data", *arguments]
        subprocess.run(call, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


class Server:
    """`paraph serve` on a free loopback port, with these variables added to the environment."""

    def __init__(self, *arguments, **variables):
        self._call = [sys.executable, "-m", "paraph", "serve", "--port", "0", *arguments]
        self._environment = os.environ | {name: str(value) for name, value in variables.items()}

    def __enter__(self):
        self._log = tempfile.NamedTemporaryFile()
        self.process = subprocess.Popen(self._call, env=self._environment, stdout=self._log, stderr=self._log)
        deadline = time.monotonic() + 120
        while not (address := re.search(r"http://127\.0\.0\.1:\d+", self.output)):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"paraph serve did not start:\n{self.output}")
            time.sleep(0.05)
        self.url = address[0]
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._log.close()

    @property
    def output(self):
        return Path(self._log.name).read_text()
