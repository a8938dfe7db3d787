"""`paraph evaluate`, `calibrate` and `train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import paraph
from paraph.cli.common import AsJson, MethodName, MethodOptions, needs_extra, parse_options, print_json, progress, tell

if TYPE_CHECKING:
    from paraph.evaluation.evaluating import Estimate, Summary

app = typer.Typer()

Split = Literal["all", "train", "test", "fit", "validation"]
CORPUS_HELP = "A manifest.csv, a folder for each writer, or a public corpus as it is distributed."
Corpora = Annotated[list[Path], typer.Argument(metavar="CORPUS...", help=CORPUS_HELP)]


@app.command()
def evaluate(
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", help=CORPUS_HELP)],
    method: MethodName = None,
    option: MethodOptions = None,
    references: Annotated[int, typer.Option(metavar="N", help="Genuine signatures to enroll.")] = 5,
    draws: Annotated[int, typer.Option(metavar="N", help="Draws of references for each writer.")] = 10,
    split: Annotated[Split | None, typer.Option(help="Default: test, if any writers are marked so.")] = None,
    one_sitting: Annotated[bool, typer.Option("--one-sitting", help="Enroll each writer's first signatures.")] = False,
    mode: Annotated[
        Literal["pressure", "time", "shape", "scan"], typer.Option(help="The most to use of a trace.")
    ] = "pressure",
    calibration: Annotated[Path | None, typer.Option(metavar="FILE", help="From `paraph calibrate`.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For the draws.")] = 0,
    scores: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every trial to a CSV file.")] = None,
    det: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the DET curve: .png, .svg or .pdf.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure error rates on a corpus."""
    evaluation = paraph.evaluate(
        corpus,
        method or "default",
        parse_options(option),
        references=references,
        draws=draws,
        split=split,
        one_sitting=one_sitting,
        mode=mode,
        calibration=calibration,
        seed=seed,
        progress=progress,
    )
    for failure in evaluation.summary.failures:
        tell(f"Left out {failure}")
    print_json(evaluation.to_dict()) if as_json else _print_summary(evaluation.summary)
    if scores:
        evaluation.save_scores(scores)
    if det:
        evaluation.save_det(det)


@app.command()
def calibrate(
    corpora: Corpora,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")] = Path("calibration.json"),
    method: MethodName = None,
    option: MethodOptions = None,
    split: Annotated[Split, typer.Option(help="By default, all writers but those marked test.")] = "train",
) -> None:
    """Fit scores and thresholds to your own signatures, and say what they can support."""
    from paraph.evaluation.calibrating import support_in_words

    calibration = paraph.calibrate(corpora, method or "default", parse_options(option), split=split, progress=progress)
    calibration.save(output)
    typer.echo(f"Wrote {output}. Use it with `paraph enroll --calibration {output}`.")
    typer.echo(support_in_words(calibration))


@app.command()
def train(
    corpora: Corpora,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")] = Path("scans.onnx"),
    steps: Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: 1000, or 7000 from scratch.")] = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Ignore the weights that ship.")] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N")] = 0,
) -> None:
    """Fine-tune the scan matcher on your own signatures, and calibrate it. Run it again to resume."""
    with needs_extra("train"):
        from paraph.training.scans.recipe import train_matcher
    from paraph.evaluation.calibrating import support_in_words

    calibration = train_matcher(corpora, output, steps, from_scratch=from_scratch, seed=seed, progress=progress)
    typer.echo(f"Wrote {output} and its calibration. Use it with `--option weights={output}`.")
    typer.echo(support_in_words(calibration))


def _print_summary(summary: Summary) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    def table(*headings: str) -> Table:
        return Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False)

    def cell(estimate: Estimate, factor: float = 100) -> str:
        value, low, high = (factor * number for number in estimate)
        digits = 0 if low >= 10 else 1 if factor > 1 else 2
        return f"{value:.2f} ({low:.{digits}f}-{high:.{digits}f})"

    console = Console(markup=False, highlight=False)
    console.print(
        f"{summary.corpus}: {summary.writers} writers, method {summary.method} ({summary.mode}), "
        f"{summary.references} references, {summary.draws} draws.\nIn brackets, 95% intervals from resampling writers."
    )
    errors, rates = table("Forgeries", *summary.errors), summary.errors.values()
    errors.add_row("EER %, one threshold", *(cell(each.eer) for each in rates))
    errors.add_row("EER %, per writer", *(cell(each.eer_per_writer) for each in rates))
    if not summary.calibrated:
        console.print(errors, "This method has no calibration, so it gives no decisions. See `paraph calibrate`.")
        return
    errors.add_row("FAR % at score 0", *(cell(each.far) for each in rates))
    errors.add_row("FRR % at score 0", *(cell(each.frr) for each in rates))
    errors.add_row("Cllr", *(cell(each.cllr, 1) for each in rates))
    outcomes = table("Policy", "Kind", "accept %", "review %", "reject %")
    for policy, kinds in summary.policies.items():
        for row, (kind, shares) in enumerate(kinds.items()):
            outcomes.add_row("" if row else policy, kind, *map(cell, shares.values()))
    console.print(errors, outcomes)
