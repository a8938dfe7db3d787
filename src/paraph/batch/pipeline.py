"""From items to their rows, in order, with every worker kept busy and a bounded number of items under way."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile

from paraph.batch.holders import Holders
from paraph.batch.items import Item
from paraph.batch.jobs import Done, Internal, Job, Known, Outcome, model, work
from paraph.batch.rows import Row
from paraph.batch.workers import Lost, NoWorkers, Workers
from paraph.errors import ParaphError
from paraph.results import Verdict

FIRST_WINDOW, LARGEST_WINDOW = 32, 1024
"""Items are grouped by signer within windows, which start small so that the first rows come at once."""
TASKS_IN_A_WINDOW = 32
WORTH_ENROLLING = 12
"""Each worker that gets a folder's files enrolls them, so fewer of its items than this are not divided."""
TASK_BYTES = 4 * 2**20
TASKS_FOR_A_WORKER = 4
FINAL = Verdict, ParaphError
"""Any other outcome is still to be recorded in the registry."""
STOPS_THE_RUN = {"unavailable", "wrong_key"}
"""Errors that are no item's fault. They would fail every item, and a resumed run would not try those again."""


@dataclass
class Entry:
    """An item under way."""

    item: Item
    name: str | None = None
    outcome: Outcome | None = None


class Pipeline:
    def __init__(self, workers: Workers, holders: Holders, policy: str, run: str) -> None:
        self._workers, self._holders, self._policy, self._run = workers, holders, policy, run
        self._entries: dict[int, Entry] = {}
        """By their numbers, in order."""

    def rows(self, items: Iterable[tuple[int, Item]]) -> Iterator[list[Row]]:
        """A few rows at a time. Each is in the registry, if it belongs there, before it is given."""
        running: deque[tuple[list[Job], Callable[[], Done]]] = deque()
        for jobs in self._tasks(iter(items)):
            running.append((jobs, self._start(jobs)))
            # Items that fail at once make no jobs, and must not pile up behind those that do.
            while running and (len(running) >= TASKS_FOR_A_WORKER * self._workers.count or not jobs):
                self._collect(*running.popleft())
                yield self._ready()
        while running:
            self._collect(*running.popleft())
            yield self._ready()

    def _tasks(self, items: Iterator[tuple[int, Item]]) -> Iterator[list[Job]]:
        size = FIRST_WINDOW
        while window := dict(islice(items, size)):
            self._entries |= {number: Entry(item, outcome=item.error) for number, item in window.items()}
            jobs, weight = list[Job](), 0
            for job in self._jobs(window):
                follows = bool(jobs) and job.known is jobs[-1].known
                enough = max(len(window) / TASKS_IN_A_WINDOW, WORTH_ENROLLING if follows and job.known.files else 1)
                if len(jobs) >= enough or weight > TASK_BYTES:
                    yield jobs
                    jobs, weight, follows = [], 0, False
                weight += job.file.seek(0, 2) + (0 if follows else job.known.size)
                jobs.append(job)
            yield jobs
            size = min(2 * size, LARGEST_WINDOW)

    def _jobs(self, window: dict[int, Item]) -> Iterator[Job]:
        """Those of one signer follow each other, so that the template is fetched, sent and loaded once."""
        groups = defaultdict(list)
        for number, item in window.items():
            if not item.error:
                groups[item.references, item.signer, item.account].append(number)
        for numbers in groups.values():
            known = None
            for number in numbers:
                entry = self._entries[number]
                try:
                    known = known or self._holders.known(entry.item)
                    entry.name = None if entry.item.references else known.name
                    self._holders.check_amount(entry.item, known)
                    yield self._job(number, entry.item, known)
                except ParaphError as error:
                    if error.code in STOPS_THE_RUN:
                        raise
                    entry.outcome = error

    def _job(self, number: int, item: Item, known: Known) -> Job:
        job = Job(number, item.read(), known, item.policy or self._policy, item.amount)
        if item.references:
            return job
        from paraph.registry import Caller
        from paraph.registry.inputs import item_of

        paper = f"{item_of(item.path)} {item.id or f'#{number}'} {item.repeat}"
        return job._replace(paper=paper, caller=Caller(idempotency_key=f"batch {self._run} {number}"))

    def _start(self, jobs: list[Job]) -> Callable[[], Done]:
        return self._workers.start(partial(work, jobs, model())) if jobs else lambda: Done({}, {})

    def _collect(self, jobs: list[Job], result: Callable[[], Done]) -> None:
        try:
            results = [result()]
        except Lost:
            results = [self._alone(job) for job in jobs]
        for done in results:
            self._holders.keep(done.templates)
            for number, outcome in done.outcomes.items():
                self._entries[number].outcome = outcome

    def _alone(self, job: Job) -> Done:
        """After a worker died, find out whether this job is what kills them."""
        for _ in range(2):  # at the first try, another task may still be running
            with suppress(Lost):
                return self._start([job])()
        try:
            self._workers.start(model)()
        except Lost:
            remedy = 'A script must start its batch under `if __name__ == "__main__":`.'
            raise NoWorkers(f"The workers die even without an item. Check the memory. {remedy}") from None
        message = f"{job.file.name}: each worker that tried it died, perhaps for want of memory. Check the file."
        return Done({job.number: Internal(message)}, {})

    def _ready(self) -> list[Row]:
        """The rows up to the first item that is still with a worker."""
        numbers = list(takewhile(lambda number: self._entries[number].outcome, self._entries))
        entries = [self._entries.pop(number) for number in numbers]
        attempts = [each.outcome for each in entries if each.outcome and not isinstance(each.outcome, FINAL)]
        recorded = self._holders.record(attempts) if attempts else iter(())
        return [
            Row.of(each.item, each.name, each.outcome if isinstance(each.outcome, FINAL) else next(recorded))
            for each in entries
        ]
