"""A whole run: read the items, take up where the results end, and judge the rest."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from paraph.batch.cash_letters import OPENING_BYTES, Accounts, CashLetter, is_cash_letter
from paraph.batch.holders import Holders
from paraph.batch.items import Table, with_repeats
from paraph.batch.jobs import model
from paraph.batch.output import Output
from paraph.batch.pipeline import Pipeline
from paraph.batch.workers import Processes, Workers
from paraph.decision.policy import Policy
from paraph.errors import Unreadable, WrongCall
from paraph.files import PathLike
from paraph.results import Result

if TYPE_CHECKING:
    from paraph.registry import Registry


@dataclass(frozen=True)
class Summary(Result):
    """How many items came to each end, in this start of the run and in earlier ones."""

    items: int
    accept: int
    review: int
    reject: int
    error: int
    resumed: int
    """How many were done before this start."""
    seconds: float
    notes: tuple[str, ...]


def run_batch(
    items: PathLike,
    output: PathLike,
    policy: Policy | str = "balanced",
    *,
    workers: Workers | int | None = None,
    digest: PathLike | None = None,
    overwrite: bool = False,
    encoding: str | None = None,
    accounts: Accounts | None = None,
    registry: Registry | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Judge every item of a table or an image cash letter, and write a row for each to a `.csv` or `.jsonl` file.

    Called again with the same, it goes on where it stopped. `workers` is a number of processes, by default one for
    each core, or a `Cluster`. `policy` is for the items that name none, and `digest` an `.html` file to write too.
    """
    started, source, results = time.monotonic(), Path(items), Output(Path(output))
    policy, accounts = Policy.of(policy).name, accounts or Accounts()
    if not source.is_file():
        raise Unreadable(f"{source}: there is no such file. Give a table of items or an image cash letter.")
    if results.path.exists() and results.path.samefile(source):
        raise WrongCall(f"{output}: the results would replace the items. Choose another name.")
    if digest and Path(digest).suffix.lower() not in (".html", ".htm"):
        raise WrongCall(f"{digest}: a digest is an .html file. Change the name's ending.")
    if digest and Path(digest).exists() and not (overwrite or results.path.exists()):
        raise WrongCall(f"{digest}: it exists already. Choose another name, or replace it with --overwrite.")

    opening, contents = _opening_and_digest(source)
    listed = CashLetter(source, accounts) if is_cash_letter(opening) else Table(source, encoding)
    total = sum(1 for _ in listed)  # a fault in the file as a whole shows before anything is written
    given = [str(source.resolve()), contents, policy, encoding, accounts.on_us, accounts.names, model()]

    with ExitStack() as stack:
        stack.enter_context(results)
        results.begin(hashlib.sha256(json.dumps(given).encode()).hexdigest(), listed, overwrite)
        resumed = results.counts.total()
        progress(resumed, total)
        if not isinstance(workers, Workers):
            workers = stack.enter_context(closing(Processes(workers)))
        pipeline = Pipeline(workers, stack.enter_context(closing(Holders(registry))), policy, results.run)
        for rows in pipeline.rows(islice(enumerate(with_repeats(listed)), resumed, None)):
            results.write(rows)
            progress(results.counts.total(), total)
        results.finish()
        counts = {end: results.counts[end] for end in ("accept", "review", "reject", "error")}
        notes = tuple(listed.notes)
        summary = Summary(total, **counts, resumed=resumed, seconds=round(time.monotonic() - started, 3), notes=notes)
        if digest:
            from paraph.batch.digest import save_digest

            save_digest(digest, source.name, summary, zip(listed, results.rows(), strict=True))
    return summary


def _opening_and_digest(path: Path) -> tuple[bytes, str]:
    try:
        with path.open("rb") as file:
            opening = file.read(OPENING_BYTES)
            file.seek(0)
            return opening, hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise Unreadable(f"{path}: cannot be opened ({error.strerror}). Check who may read it.") from error
