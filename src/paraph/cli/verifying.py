"""`paraph verify`, `enroll` and `identify`."""

import sys
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import paraph
from paraph.cli.common import AsJson, MethodName, MethodOptions, PolicyName, parse_options, print_json, tell
from paraph.errors import WrongCall
from paraph.wording import counted

if TYPE_CHECKING:
    from paraph import Verdict

app = typer.Typer()

EXIT_CODES = {"accept": 0, "review": 10, "reject": 11}
COLOURS = {"accept": "green", "review": "yellow", "reject": "red"}
Questioned = Annotated[Path, typer.Argument(metavar="FILE", help="A scan, photo, PDF or pen trace.")]
Signer = Annotated[str | None, typer.Option(metavar="ID", help="A signer in the registry.")]


# An option takes one value, so the rest of `--ref a.png b.png`, as a shell expands a glob, arrives as arguments.
@app.command(context_settings={"allow_extra_args": True})
def verify(
    context: typer.Context,
    file: Questioned,
    ref: Annotated[list[Path] | None, typer.Option(metavar="PATH...", help="Known signatures, or folders.")] = None,
    template: Annotated[Path | None, typer.Option(metavar="FILE", help="A file from `paraph enroll`.")] = None,
    signer: Signer = None,
    policy: PolicyName = "balanced",
    method: MethodName = None,
    option: MethodOptions = None,
    page: Annotated[int | None, typer.Option(min=1, metavar="N", help="Look only at this page.")] = None,
    region: Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Look only here, in pixels.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the evidence as .html or .png.")] = None,
    as_json: AsJson = False,
) -> None:
    """Judge a signature. Exits 0 to accept, 10 to review and 11 to reject."""
    if [bool(ref), template is not None, signer is not None].count(True) != 1:
        raise WrongCall("Say whose signature it should be, with one of --ref, --template and --signer.")
    if context.args and not ref:
        raise WrongCall(f"verify judges one file, and {context.args[0]} is a second. For many, use `paraph batch`.")
    if context.args and _follows_ref(file):
        raise WrongCall("It is not clear which file is in question. Put it first: paraph verify FILE --ref PATH...")
    box, options = _region(region), parse_options(option)
    references = [*(ref or []), *map(Path, context.args)]
    if report:
        from paraph.reports import guard_report

        guard_report(report, [file, *references])
    verdict: Verdict
    if signer is not None:
        if method or options:
            raise WrongCall("A registered signer is judged by the method that they were enrolled with.")
        with paraph.Registry(create=False) as registry:
            verdict = registry.verify(file, signer, policy=policy, page=page, region=box)
    else:
        known = paraph.Template.load(template) if template else references
        verdict = paraph.verify(file, known, policy, method=method, options=options, page=page, region=box)
    if report:
        verdict.save_report(report)
        tell(f"Wrote the evidence to {report}")
    print_json(verdict.to_dict()) if as_json else _print_verdict(verdict)
    raise typer.Exit(EXIT_CODES[verdict.decision])


@app.command()
def enroll(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="One person's signatures, or a template.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a template.")] = None,
    signer: Signer = None,
    method: MethodName = None,
    option: MethodOptions = None,
    calibration: Annotated[Path | None, typer.Option(metavar="FILE", help="From `paraph calibrate`.")] = None,
) -> None:
    """Keep a person's known signatures, in a template file or in the registry."""
    from paraph.enrolment import covers

    if (output is None) == (signer is None):
        raise WrongCall("Say where to keep them, with one of --output and --signer.")
    options = parse_options(option)
    if signer is not None:
        with paraph.Registry() as registry:
            template = registry.enroll(signer, paths, method=method, options=options, calibration=calibration)
    elif output is not None:
        template = paraph.enroll(paths, method, options, calibration=calibration)
        template.save(output)
    for reason in template.reasons:
        tell(f"Note ({reason.code}): {reason.message}")
    if template.calibration and not covers(template.calibration, template.method, mode := template.mode_for()):
        tell(f"Note: the calibration is not for {template.method.key} in mode {mode}, so it is not used.")
    typer.echo(f"{signer or output}: {counted(len(template.references), 'reference')}")


@app.command()
def identify(
    file: Questioned,
    gallery: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="A folder or a template for each signer. Default: the registry."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many candidates to list.")] = 5,
    method: MethodName = None,
    option: MethodOptions = None,
    as_json: AsJson = False,
) -> None:
    """Say whose signature this is."""
    if gallery is not None:
        candidates = paraph.identify(file, gallery, top, method=method, options=parse_options(option))
    elif method or option:
        raise WrongCall("--method and --option go with --gallery. The registry uses each signer's own method.")
    else:
        with paraph.Registry(create=False) as registry:
            candidates = registry.identify(file, top=top)
    if as_json:
        print_json([candidate.to_dict() for candidate in candidates])
        return
    for candidate in candidates:
        typer.echo(f"{candidate.score:+7.2f}  {candidate.signer}{'  (match)' if candidate.match else ''}")
    if not any(candidate.match for candidate in candidates):
        typer.echo("Nobody on file matches.")


def _follows_ref(file: Path) -> bool:
    before_ref = takewhile(lambda argument: not argument.startswith("--ref"), sys.argv)
    return any(a.startswith("--ref") for a in sys.argv) and file not in map(Path, before_ref)


def _region(text: str | None) -> tuple[int, int, int, int] | None:
    if text is None:
        return None
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        raise WrongCall(f"--region takes four whole numbers, X,Y,WIDTH,HEIGHT, not {text!r}.") from None
    return x, y, width, height


def _print_verdict(verdict: Verdict) -> None:
    decision = typer.style(verdict.decision.upper(), fg=COLOURS[verdict.decision], bold=True)
    references = counted(verdict.references, "reference")
    typer.echo(f"{decision}  score {verdict.score:+.2f}  ({references}, policy {verdict.policy})")
    if verdict.evidence.questioned.found.context and verdict.box:
        typer.echo(f"  Judged page {verdict.page}, box {','.join(map(str, verdict.box))}.")
    for reason in verdict.reasons:
        typer.echo(f"  {reason.message}")
