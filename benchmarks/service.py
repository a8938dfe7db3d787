"""The service's figures, from a real `paraph serve` on loopback and invented signers.

    python benchmarks/service.py [rate] [scale] [kills] [restart] [memory] [--database sqlite|postgres]

With no part named, all run, which takes some minutes. It exits 1 if a figure misses its target.
"""

import argparse
import io
import itertools
import json
import os
import random
import re
import socket
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import cv2
import psutil
from PIL import Image
from servers import Postgres, Server

import paraph
from paraph.registry import Caller, tables
from paraph.synthesis import Writer, scan

CLIENTS, WRITERS, REFERENCES, QUESTIONED, KILLS, ROUNDS = 8, 20, 5, 12, 20, 5
CORES = os.process_cpu_count()
cv2.setNumThreads(1)


@cache
def signed(writer, number):
    picture = io.BytesIO()
    Image.fromarray(scan(Writer(writer).sign(number), seed=number)).save(picture, "PNG", compress_level=3)
    return picture.getvalue()


def known(writer):
    return [signed(writer, number) for number in range(REFERENCES)]


def questioned(signers):
    """Pairs of a signer and a signature of theirs. No pair comes twice, so none is a replay."""
    numbers = range(REFERENCES, REFERENCES + QUESTIONED)
    return [(signer, signed(signer % WRITERS, number)) for number in numbers for signer in range(signers)]


class Reply(NamedTuple):
    status: int
    body: bytes
    seconds: float


class Client:
    """As light as a client can be, since it shares the cores with the server."""

    def __init__(self, server, key):
        address = urlsplit(server.url)
        self._socket = socket.create_connection((address.hostname, address.port), timeout=60)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = self._socket.makefile("rb")
        self._headers = (
            f"Host: {address.netloc}\r\nAuthorization: Bearer {key}\r\n"
            "Content-Type: multipart/form-data; boundary=between-files\r\n"
        )

    def __call__(self, path, *files):
        part = b'--between-files\r\nContent-Disposition: form-data; name="file"; filename="s.png"\r\n\r\n'
        body = b"".join(part + file + b"\r\n" for file in files) + b"--between-files--\r\n" if files else b""
        head = f"{'POST' if files else 'GET'} {path} HTTP/1.1\r\n{self._headers}Content-Length: {len(body)}\r\n\r\n"
        started = time.perf_counter()
        self._socket.sendall(head.encode() + body)
        return Reply(*self._reply(), time.perf_counter() - started)

    def _reply(self):
        head = b"".join(itertools.takewhile(bytes.strip, self._replies))
        if found := re.match(rb"HTTP/1.1 (\d+) .*\ncontent-length: (\d+)\r\n", head, re.DOTALL):
            status, length = map(int, found.groups())
            if len(body := self._replies.read(length)) == length:
                return status, body
        raise ConnectionError("The reply broke off.")

    def close(self):
        self._replies.close()
        self._socket.close()


class Site:
    """A registry in a temporary folder, with an admin's key and some signers."""

    def __init__(self, stack, postgres, signers):
        self.postgres, home = postgres, stack.enter_context(tempfile.TemporaryDirectory())
        url = postgres.new_database() if postgres else f"sqlite:///{home}/registry.db"
        self.variables = {"PARAPH_HOME": home, "PARAPH_DATABASE_URL": url, "PARAPH_KEY_FILE": f"{home}/key"}
        self.registry = stack.enter_context(paraph.Registry(home, database_url=url, key_file=f"{home}/key"))
        self.key = self.registry.keys.create("admin")
        for signer in range(signers):
            self.registry.signers.enroll(str(signer), known(signer % WRITERS))

    def serve(self, *arguments):
        return Server(*arguments, **self.variables)

    def load(self, server, requests, clients=CLIENTS):
        """The replies to `requests`, which the clients share among them. A client stops if the server is gone."""
        replies, waiting, turn = [], iter(requests), threading.Lock()

        def take():
            with turn:
                return next(waiting, None)

        def work(_):
            with suppress(OSError), closing(Client(server, self.key)) as client:
                while request := take():
                    replies.append(client(*request))

        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(work, range(clients)))
        return replies


def verifying(pairs):
    return [(f"/v1/signers/{signer}/verify", signature) for signer, signature in pairs]


def seconds(replies, count):
    assert [reply.status for reply in replies] == [200] * count, {reply.status for reply in replies}
    return [reply.seconds for reply in replies]


def library_rate(templates, pairs):
    """Verdicts a second in one process, with its templates in memory."""
    loaded = [paraph.Template.load(each) for each in templates]
    for signer, signature in pairs[: len(loaded)]:
        paraph.verify(signature, loaded[signer])
    started = time.perf_counter()
    for signer, signature in pairs:
        paraph.verify(signature, loaded[signer])
    return len(pairs) / (time.perf_counter() - started)


def one_round(site, pairs, signers):
    """The service's rate against the library's, both rates, and the seconds of each request. Both start warm."""
    templates = [site.registry.signers.template_bytes(str(signer)) for signer in range(signers)]
    warming, timed = pairs[: 3 * signers], pairs[3 * signers :]
    with site.serve() as server:
        site.load(server, verifying(warming))
        with ProcessPoolExecutor(CORES) as pool:
            library = sum(pool.map(library_rate, [templates] * CORES, [timed] * CORES))
        started = time.perf_counter()
        taken = seconds(site.load(server, verifying(timed)), len(timed))
        served = len(taken) / (time.perf_counter() - started)
    return served / library, served, library, taken


def rate(new_site):
    """Against one library process on each core. The median round counts, since a shared machine's pace wanders."""
    signers = 2 * WRITERS
    rounds = sorted(one_round(new_site(signers), questioned(signers), signers) for _ in range(ROUNDS))
    share, served, library, taken = rounds[ROUNDS // 2]
    median, p99 = statistics.median(taken), statistics.quantiles(taken, n=100)[-1]
    found = f"{served:.0f}/s, {share:.0%} of the library's {library:.0f}/s ({rounds[0][0]:.0%} to {rounds[-1][0]:.0%})"
    yield f"verify, {CLIENTS} clients on {CORES} cores", found, share >= 0.6
    yield "latency", f"median {median * 1000:.0f} ms, p99 {p99 / median:.1f}x that", p99 < 4 * median


def pad(registry, count):
    """More signers, each with an audit entry, a past try and 2 kB that stand in for a template."""
    (model,) = registry.store.rows(tables.signers.select().limit(1))
    for numbers in itertools.batched(range(count), 10_000, strict=False):
        with registry.store.write() as transaction:
            entries = {name: transaction.log("enrolled", Caller(), name) for name in (f"{n}-more" for n in numbers)}
            attempt = {"time": transaction.time, "fingerprint": "", "failed": False, "flags": []}
            rows = {
                tables.signers: [model._asdict() | {"id": name, "revision": n} for name, n in entries.items()],
                tables.templates: [{"signer": name, "template": bytes(2000)} for name in entries],
                tables.attempts: [attempt | {"id": n, "signer": name} for name, n in entries.items()],
            }
            for table, each in rows.items():
                transaction.db.execute(table.insert(), each)


def scale(new_site):
    """Each of 100 signers is verified once, so every template is read from the database. The two take turns."""
    small, large = new_site(100), new_site(100)
    pad(large.registry, 100_000 - 100)
    pages = [(f"/v1/signers?limit=40&after={number % 6}",) for number in range(100)]
    with small.serve() as few, large.serve() as many:
        for name, requests in {"verify": verifying(questioned(100)[:100]), "a page of the list": pages}.items():
            taken = [], []
            for some in itertools.batched(requests, 10, strict=True):
                for times, site, server in zip(taken, (small, large), (few, many), strict=True):
                    times += seconds(site.load(server, some, clients=1), len(some))
            low, high = map(statistics.median, taken)
            yield f"{name}, 100,000 signers", f"{high * 1000:.1f} ms, {high / low:.2f}x that of 100", high <= 1.5 * low


def kills(new_site):
    site, chance, acknowledged = new_site(0), random.Random(0), {}
    files = [known(writer)[:2] for writer in range(4)]
    enrolments = ((f"/v1/signers/{number}/references", *files[number % 4]) for number in itertools.count())

    def kill(server, when):
        deadline = time.monotonic() + 60
        while site.registry.signers.count() < when and time.monotonic() < deadline:
            time.sleep(0.002)
        if chance.random() < 0.5:  # or else between a commit and its reply
            time.sleep(chance.uniform(0, 0.1))
        server.process.kill()

    for _ in range(KILLS):
        with site.serve("--workers", "0") as server, ThreadPoolExecutor() as pool:  # enrolment uses no worker
            pool.submit(kill, server, site.registry.signers.count() + chance.randint(2, 10))
            for reply in site.load(server, enrolments):
                assert reply.status == 201, reply
                acknowledged[json.loads(reply.body)["id"]] = json.loads(reply.body)
    signers = site.registry.signers
    stored = {each.id: json.loads(json.dumps(signers.get(each.id).to_dict())) for each in signers}
    lost = sum(stored.get(signer) != record for signer, record in acknowledged.items())
    logged = {entry.signer for entry in site.registry.audit.entries() if entry.action == "enrolled"}
    halves = len(logged ^ stored.keys()) + sum(
        len([signers.signature(each["id"]) for each in record["references"]]) != 2
        or len(signers.load(signer).references) != record["reference_count"]
        for signer, record in stored.items()
    )
    site.registry.audit.check()
    found = f"{len(acknowledged)} acknowledged, {len(stored)} stored, {lost} lost, {halves} half made; the chain checks"
    yield f"killed {KILLS} times while enrolling", found, bool(acknowledged) and lost == halves == 0


def restart(new_site):
    site = new_site(2)
    if not site.postgres:
        return
    requests = itertools.cycle(verifying(questioned(2)))
    with site.serve() as server, ThreadPoolExecutor() as pool:
        for mode in ("fast", "immediate"):
            over = threading.Event()
            load = pool.submit(site.load, server, itertools.takewhile(lambda _, over=over: not over.is_set(), requests))
            time.sleep(2)
            site.postgres.stop(mode)
            time.sleep(1)
            site.postgres.start()
            time.sleep(3)
            over.set()
            statuses = [reply.status for reply in load.result()]
            logged = {entry.number for entry in site.registry.audit.entries()}
            kept = all(json.loads(reply.body)["entry"] in logged for reply in load.result() if reply.status == 200)
            site.registry.audit.check()
            found = ", ".join(f"{statuses.count(status)} x {status}" for status in sorted(set(statuses)))
            recovered = set(statuses) == {200, 503} and statuses[-CLIENTS:] == [200] * CLIENTS and kept
            yield f"PostgreSQL restarted ({mode}) under load", f"{found}; the last is {statuses[-1]}", recovered


def memory(new_site):
    """Seven requests in ten verify; the others list reviews, read a signer or upload what is no picture."""
    site, verdicts = new_site(WRITERS), itertools.cycle(verifying(questioned(WRITERS)))
    others = [("/v1/reviews?limit=20",), ("/v1/signers/0",), ("/v1/signers/0/verify", bytes(50_000))]
    requests = itertools.chain.from_iterable([*itertools.islice(verdicts, 7), *others] for _ in itertools.count())
    sizes = []
    with site.serve() as server:
        for _ in range(10):
            statuses = [reply.status for reply in site.load(server, itertools.islice(requests, 1000))]
            assert (statuses.count(200), statuses.count(422)) == (900, 100)
            main = psutil.Process(server.process.pid)
            sizes.append(sum(each.memory_info().rss for each in [main, *main.children(recursive=True)]) / 2**20)
    yield "MB after each 1,000 requests", " ".join(f"{size:.0f}" for size in sizes), sizes[-1] < 1.1 * sizes[0]


PARTS = {part.__name__: part for part in (rate, scale, kills, restart, memory)}


@contextmanager
def sites(database):
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if database == "postgres" else None
        yield lambda signers: Site(stack, postgres, signers)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=PARTS)
    parser.add_argument("--database", choices=["sqlite", "postgres"])
    arguments, missed = parser.parse_args(), False
    for database in [arguments.database] if arguments.database else ["sqlite", "postgres"]:
        for part in arguments.parts or PARTS:
            with sites(database) as new_site:
                for name, found, met in PARTS[part](new_site):
                    print(f"{database:9} {name:45} {'met   ' if met else 'MISSED'} {found}", flush=True)
                    missed |= not met
    sys.exit(missed)


if __name__ == "__main__":
    main()
