"""`paraph batch`."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.cli.common import AsJson, PolicyName, needs_extra, print_json, tell
from paraph.errors import WrongCall
from paraph.wording import counted

if TYPE_CHECKING:
    from paraph.batch import Summary

app = typer.Typer()

LOG_SECONDS = 10
INTERRUPTED = 130


@app.command()
def batch(
    items: Annotated[Path, typer.Argument(metavar="ITEMS", help="A CSV or xlsx table, or an image cash letter.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The results: .csv or .jsonl.")],
    digest: Annotated[
        Path | None,
        typer.Option("--digest", "--report", metavar="FILE", help="Also write an .html page, doubtful items first."),
    ] = None,
    policy: PolicyName = "balanced",
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Start afresh, and replace the results.")] = False,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of a CSV that is not Unicode: cp1252.")] = None,
    on_us: Annotated[
        str | None, typer.Option(metavar="PATTERN", help="Finds the account in a cheque's On-Us field.")
    ] = None,
    account_name: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="An account's id in the registry, such as {routing}-{digits}.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Judge many items. Stopped at any moment, the same command goes on where it was.

    A table has the columns file and signer, account or references, and may have id, policy and amount.
    """
    if workers and scheduler:
        raise WrongCall("--workers is for this machine, and a cluster has its own. Give only one of the two.")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # threads that are never used still take time to start
    import paraph.batch

    with needs_extra("cluster"):
        pool = paraph.batch.Cluster(scheduler) if scheduler else paraph.batch.Processes(workers)
    try:
        with closing(pool), _progress() as progress:
            usual = paraph.batch.Accounts()
            summary = paraph.batch.run_batch(
                items,
                output,
                policy,
                workers=pool,
                digest=digest,
                overwrite=overwrite,
                encoding=encoding,
                accounts=paraph.batch.Accounts(on_us, [account_name] if account_name else usual.names),
                progress=progress,
            )
    except KeyboardInterrupt:
        tell("Stopped. The same command goes on from here.")
        raise typer.Exit(INTERRUPTED) from None
    print_json(summary.to_dict()) if as_json else _print_summary(summary)
    tell(f"The results are in {output}{f', and the digest in {digest}' if digest else ''}.")


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and elsewhere a line now and then."""
    if not sys.stderr.isatty():
        due = 0.0

        def log(done: int, total: int) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + LOG_SECONDS
                tell(f"Judged {done:,} of {total:,}")

        yield log
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("Judging", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _print_summary(summary: Summary) -> None:
    for note in summary.notes:
        tell(f"Note: {note}")
    if summary.resumed:
        tell(f"An earlier start had judged {summary.resumed:,} of them. --overwrite judges all afresh.")
    ends = ", ".join(f"{getattr(summary, end):,} {end}" for end in ("accept", "review", "reject", "error"))
    typer.echo(f"{counted(summary.items, 'item')} in {summary.seconds:.1f} s: {ends}")
