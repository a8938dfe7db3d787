"""Processes that the event loop talks to directly. `ProcessPoolExecutor` takes each task through two more threads."""

import asyncio
import multiprocessing
import pickle
import signal
import socket
import struct
import traceback
from collections.abc import Callable
from contextlib import suppress

import anyio

from paraph.registry.errors import Unavailable

_LENGTH = struct.Struct("!Q")


class Workers[S]:
    """Each has one task at a time, so nothing waits behind a long document while another worker is free."""

    def __init__(self, count: int, shared: S, preload: list[str]) -> None:
        """`shared` is sent to each worker once, and given to every task."""
        multiprocessing.set_forkserver_preload(preload)
        self._all = [_Worker(shared) for _ in range(count)]
        self._free, self._turns = list(self._all), anyio.Semaphore(count, fast_acquire=True)

    async def run[T](self, task: Callable[[S], T]) -> T:
        async with self._turns:
            worker = self._free.pop()
            try:
                outcome = pickle.loads(await worker.exchange(pickle.dumps(task)))
            finally:
                self._free.append(worker)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        for worker in self._all:
            worker.stop()


class _Worker:
    """Its process starts with its first task, and again after any exchange that broke off."""

    def __init__(self, shared: object) -> None:
        self._shared = shared
        self._channel: socket.socket | None = None

    async def exchange(self, task: bytes) -> bytearray:
        try:
            channel = self._channel or self._start()
            await asyncio.get_running_loop().sock_sendall(channel, task)
            return await _answer(channel)
        except BaseException as error:
            self.stop()  # or its answer would be taken for the next task's
            if isinstance(error, OSError | EOFError):
                raise Unavailable("A worker process died, and is being replaced.") from error
            raise

    def _start(self) -> socket.socket:
        self._channel, theirs = socket.socketpair()
        self._channel.setblocking(False)
        with theirs:
            multiprocessing.Process(target=_work, args=[theirs, self._shared], daemon=True).start()
        return self._channel

    def stop(self) -> None:
        if self._channel:
            self._channel.close()
            self._channel = None


async def _answer(channel: socket.socket) -> bytearray:
    data = bytearray()
    while len(data) < _LENGTH.size or len(data) < _LENGTH.size + _LENGTH.unpack_from(data)[0]:
        if not (part := await asyncio.get_running_loop().sock_recv(channel, 2**16)):
            raise EOFError
        data += part
    return data[_LENGTH.size :]


def _work(channel: socket.socket, shared: object) -> None:
    """Leaves Ctrl-C to the service, and ends when that closes the channel, however it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with channel, channel.makefile("rb") as tasks, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            answer = pickle.dumps(_outcome(pickle.load(tasks), shared))
            channel.sendall(_LENGTH.pack(len(answer)) + answer)


def _outcome[S](task: Callable[[S], object], shared: S) -> object:
    try:
        return task(shared)
    except Exception as error:
        error.add_note(traceback.format_exc())  # pickling drops the traceback
        return error
