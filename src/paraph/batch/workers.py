"""Where jobs run: in processes of this machine, or on a Dask cluster."""

import multiprocessing
import os
import pickle
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from paraph.errors import ParaphError, WrongCall

PATIENCE = 60
"""Seconds to wait for a cluster's first worker."""
CONNECTING = 10


class Lost(Exception):
    """The worker died before it was done."""


class NoWorkers(ParaphError):
    """The workers cannot be started or reached. The same command resumes the run."""

    code = "unavailable"


class Workers(ABC):
    count: int

    @abstractmethod
    def start[T](self, task: Callable[[], T]) -> Callable[[], T]:
        """Hand out a task. What is returned waits for its result, and may raise `Lost`."""

    @abstractmethod
    def close(self) -> None: ...


class Processes(Workers):
    def __init__(self, count: int | None = None) -> None:
        """Returns at once. The workers load their libraries while the caller loads its own."""
        if count is not None and count < 1:
            raise WrongCall(f"A batch needs at least one worker, not {count}.")
        self.count = count or os.process_cpu_count() or 1
        method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
        self._context = multiprocessing.get_context(method)
        if method == "forkserver":
            from multiprocessing import forkserver

            forkserver.set_forkserver_preload(["__main__", "paraph.batch.jobs", "paraph.methods.scan_matcher"])
            forkserver.ensure_running()
        self._pool = self._new_pool()

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self.count, self._context, _follow_parent)

    def start[T](self, task: Callable[[], T]) -> Callable[[], T]:
        try:
            future = self._pool.submit(task)
        except BrokenExecutor:
            self._pool.shutdown()
            self._pool = self._new_pool()
            future = self._pool.submit(task)
        return partial(self._result, future)

    @staticmethod
    def _result[T](future: Future[T]) -> T:
        try:
            return future.result()
        except BrokenExecutor as error:
            raise Lost from error

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when that does, however it does."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class Cluster(Workers):
    """Dask hands a dead worker's tasks to the others by itself. TLS is set up in Dask's own configuration."""

    def __init__(self, address: str) -> None:
        from distributed import Client

        self._address = address
        try:
            self._client = Client(address, timeout=CONNECTING, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise NoWorkers(f"{address}: no Dask scheduler answers there ({error}). Check the address.") from error
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            self._client.close()
            raise NoWorkers(f"{address}: no worker has joined. Start some with `dask worker {address}`.") from None
        self._started = 0

    def start[T](self, task: Callable[[], T]) -> Callable[[], T]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError, FutureCancelledError

        gone = NoWorkers(f"{self._address}: the scheduler is gone. When it is back, the same command resumes the run.")
        try:
            if self._started % 100 == 0:  # workers come and go
                self.count = sum(self._client.nthreads().values()) or 1
            self._started += 1
            # As bytes, since Dask would search through the task's every object, and name them in its logs.
            future = self._client.submit(_unpacked, pickle.dumps(task), key=f"paraph-{os.urandom(16).hex()}")
        except (OSError, ClosedClientError) as error:
            raise gone from error

        def result() -> T:
            try:
                return future.result()
            except KilledWorker as error:
                raise Lost from error
            except (OSError, ClosedClientError, FutureCancelledError) as error:
                raise gone from error
            except (ImportError, RuntimeError) as error:  # from a worker, and from the scheduler
                remedy = "Install the same Python and Paraph on the scheduler and every worker."
                raise NoWorkers(f"{self._address}: the cluster cannot run Paraph ({error}). {remedy}") from error

        return result

    def close(self) -> None:
        from paraph.batch.jobs import forget

        with self._client, suppress(OSError):
            if self._client.status == "running":
                self._client.run(forget, on_error="ignore")


def _unpacked(task: bytes) -> Any:
    return pickle.loads(task)()
