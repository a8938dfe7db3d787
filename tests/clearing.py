"""Image cash letters and a Dask cluster on loopback, for tests and benchmarks."""

import io
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image


def group4(picture):
    """As banks exchange it: black and white, in a TIFF."""
    image = Image.open(io.BytesIO(picture)).convert("L").point(lambda tone: 255 * (tone > 170), "1")
    image.save(tiff := io.BytesIO(), "TIFF", compression="group4")
    return tiff.getvalue()


def cheque(on_us, cents, sequence, front, back=b"", routing="122000661"):
    """The records of one cheque. Each is its text and what follows that."""
    records = [(f"25{'':16}{routing}{on_us:>20}{cents:010}{sequence:15}".ljust(80), b""), ("26".ljust(80), b"")]
    for side, image in (("1", back), ("0", front)):
        if image:
            records += [(f"{'50':31}{side}".ljust(80), b""), (f"{'52':101}3   key00000{len(image):07}", image)]
    return records


def cash_letter(items, codec="ascii", total=None, order="big"):
    """`items` are lists of records. `order` is that of the bytes in their lengths; with None they have none."""
    body = [record for item in items for record in item]
    cheques = [text for text, _ in body if text.startswith("25")]
    total = sum(int(text[47:57]) for text in cheques) if total is None else total
    end = f"99000001{len(body) + 6:08}{len(cheques):08}{total:016}"
    records = [*((kind.ljust(80), b"") for kind in ("0103P" + "122000661" * 2, "10", "20")), *body]
    records += [(text.ljust(80), b"") for text in ("70", "90", end)]
    encoded = [text.encode(codec) + image for text, image in records]
    return b"".join((len(each).to_bytes(4, order) if order else b"") + each for each in encoded)


class Dask:
    """A scheduler and workers, each a process of its own in an empty folder, listening on loopback only."""

    def __init__(self, workers=2):
        self._count, self._processes = workers, []

    def __enter__(self):
        from distributed import Client

        self._folder = tempfile.TemporaryDirectory()
        try:
            found = Path(self._folder.name, "scheduler.json")
            self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", found)
            deadline = time.monotonic() + 180
            while not (found.exists() and found.read_text().endswith("}")):
                assert self.scheduler.poll() is None, "the scheduler did not start"
                assert time.monotonic() < deadline, "the scheduler did not start"
                time.sleep(0.05)
            self.address = json.loads(found.read_text())["address"]
            options = self.address, "--nthreads", "1", "--no-nanny", "--local-directory", "."
            self.workers = [self._start("worker", *options) for _ in range(self._count)]
            with Client(self.address, set_as_default=False) as client:
                client.wait_for_workers(self._count, timeout=180)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()
        self._folder.cleanup()

    def _start(self, role, *options):
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        call = [sys.executable, "-m", f"distributed.cli.dask_{role}", *local, *options]
        self._processes.append(subprocess.Popen(call, cwd=self._folder.name, stderr=subprocess.DEVNULL))
        return self._processes[-1]
