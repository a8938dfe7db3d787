"""`paraph evaluate`, `calibrate` and `train`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import paraph
from paraph.cli.common import AsJson, MethodName, MethodOptions, needs_extra, parse_options, print_json, progress, tell
from paraph.errors import WrongCall
from paraph.files import guard_output
from paraph.wording import counted

if TYPE_CHECKING:
    from paraph import Calibration
    from paraph.evaluation.calibrating import Check
    from paraph.evaluation.evaluating import Estimate, Summary

app = typer.Typer()

Split = Literal["all", "train", "test", "fit", "validation"]
CORPUS_HELP = "A manifest.csv, a folder for each writer, or a public corpus as it is distributed."
Corpora = Annotated[list[Path], typer.Argument(metavar="CORPUS...", help=CORPUS_HELP)]
MOST_NAMED = 20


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
    from paraph.evaluation.evaluating import SCORES_MARK

    if scores:  # saving checks too, but only after the work
        guard_output(scores, SCORES_MARK)
    if det:
        from paraph.evaluation.det import guard_det

        guard_det(det)
    if scores and det and scores.resolve() == det.resolve():
        raise WrongCall(f"{det}: the curve would replace the scores. Give each a name of its own.")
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
    _tell_census(evaluation.summary.corpus, evaluation.summary.found, evaluation.summary.failures)
    print_json(evaluation.to_dict()) if as_json else _print_summary(evaluation.summary)
    if seen := evaluation.summary.seen_writers:
        typer.echo(_too_good(evaluation.summary.corpus, seen), err=as_json)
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
    from paraph.decision.calibration import CALIBRATION_MARK
    from paraph.evaluation.calibrating import Material
    from paraph.evaluation.familiarity import seen_writers
    from paraph.methods.catalogue import choose

    guard_output(output, CALIBRATION_MARK)
    material = Material.of(corpora, choose(method or "default", parse_options(option)), split, progress)
    for census in material.censuses:
        _tell_census(census.loaded.name, census.found(), census.left_out(references=1))
    for corpus in material.described:
        if seen := seen_writers(corpus):
            tell(_too_good(corpus.name, len(seen)))
    calibration = material.calibration(progress=progress)
    calibration.save(output)
    typer.echo(f"Wrote {output}. Use it with `paraph enroll --calibration {output}`.")
    _print_support(calibration)
    _print_check(material.check())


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

    calibration = train_matcher(corpora, output, steps, from_scratch=from_scratch, seed=seed, progress=progress)
    typer.echo(f"Wrote {output} and its calibration. Use it with `--option weights={output}`.")
    _print_support(calibration)


def _tell_census(corpus: str, found: Mapping[str, int], left_out: Sequence[str]) -> None:
    tell(f"Found in {corpus}: {', '.join(f'{count} {what}' for what, count in found.items())}.")
    for message in left_out[:MOST_NAMED]:
        tell(f"Left out {message}")
    if len(left_out) > MOST_NAMED:
        tell(f"Left out {len(left_out) - MOST_NAMED} more. `paraph evaluate --json` names them all.")


def _too_good(corpus: str, seen: int) -> str:
    return (
        f"Warning: {counted(seen, 'writer')} of {corpus} trained or calibrated this model, so it does better on them "
        "than it will in use. Keep other writers apart, such as those that a manifest marks test."
    )


def _print_support(calibration: Calibration) -> None:
    """What the data behind a calibration can show, and what is only extrapolated."""
    scales = next(iter(calibration.scales.values()))
    support, most = scales[0].support, scales[-1].references
    typer.echo(f"It rests on {calibration.data}.")
    typer.echo(f"It serves in mode {', '.join(calibration.scales)}, and in no other.")
    # The rule of three: no error in n trials leaves a rate of up to 3/n likely.
    typer.echo(
        f"With {support} signatures in the smaller class, error rates under {min(1, 3 / support):.1%} are "
        f"extrapolated. More than {counted(most, 'reference')} count as {most}."
    )


def _print_check(check: Check) -> None:
    from paraph.evaluation.calibrating import MIN_WRITERS

    if check.forged_writers < MIN_WRITERS:
        cause = f"Forgeries of fewer than {MIN_WRITERS} writers are not used, so"
        typer.echo(
            f"{cause if check.forged_writers else 'Without forgeries'} it sets only the rate of wrong rejects; "
            "that of wrong accepts stays borrowed."
        )
    typer.echo(f"\nOn writers held out in turn, with {counted(check.references, 'reference')} and the policy balanced:")
    typer.echo(f"{'':20}{'accept':>8}{'review':>8}{'reject':>8}")
    for name, outcomes in (("yours", check.own), ("shipped", check.shipped or {})):
        for row, (kind, shares) in enumerate(outcomes.items()):
            typer.echo(f"{'' if row else name:10}{kind:10}" + "".join(f"{share:8.1%}" for share in shares.values()))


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
        f"{summary.corpus}: {counted(summary.writers, 'writer')}, method {summary.method} ({summary.mode}), "
        f"{counted(summary.references, 'reference')}, {counted(summary.draws, 'draw')}.\n"
        "In brackets, 95% intervals from resampling writers."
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
