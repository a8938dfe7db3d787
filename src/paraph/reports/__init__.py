"""The evidence for a verdict, as a picture or a page."""

import base64
import io
from collections.abc import Callable, Iterable
from pathlib import Path

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure, SubFigure

from paraph.errors import WrongCall
from paraph.files import PathLike, guard_output, write_atomically
from paraph.lettering import lettering, wrapped
from paraph.reports import pages, scans, scores
from paraph.reports.scans import coloured_ink
from paraph.reports.style import DECISION_COLOURS, GRAY, WIDTH
from paraph.results import Verdict
from paraph.signature import Mode
from paraph.wording import counted

__all__ = ["coloured_ink", "guard_report", "html", "html_fragment", "png", "save_report"]

CAVEAT = "This is evidence for a decision, and not a forensic opinion."
SOFTWARE = "Paraph report"
REASONS = lettering(10)
_TEMPLATES = Environment(loader=PackageLoader("paraph.reports"), autoescape=True)

type Panel = tuple[float, Callable[[SubFigure], None]]
"""A height in inches, and what draws it."""


def guard_report(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm", ".png"):
        raise WrongCall(f"{path}: a report is an .html or a .png file. Change the name's ending.")
    guard_output(path, f"<title>Paraph: |Software\0{SOFTWARE}", inputs)


def save_report(verdict: Verdict, path: PathLike) -> None:
    guard_report(path)
    as_picture = Path(path).suffix.lower() == ".png"
    write_atomically(path, png(verdict) if as_picture else html(verdict).encode(errors="replace"))


def png(verdict: Verdict) -> bytes:
    """The whole report as one picture."""
    lines = [line for reason in verdict.reasons for line in wrapped(f"•  {reason.message}", REASONS, WIDTH - 0.3)]
    heading: Panel = (0.95 + 0.22 * len(lines), lambda figure: _heading(figure, verdict, lines))
    return _picture([heading, *_panels(verdict)])


def html(verdict: Verdict) -> str:
    """The whole report as a page that loads nothing from elsewhere."""
    return _render("page.html", verdict)


def html_fragment(verdict: Verdict) -> str:
    """The same, to stand inside another page, such as a notebook."""
    return _render("verdict.html", verdict)


def _render(template: str, verdict: Verdict) -> str:
    return _TEMPLATES.get_template(template).render(
        verdict=verdict,
        summary=_summary(verdict),
        colour=DECISION_COLOURS[verdict.decision],
        picture=base64.b64encode(_picture(_panels(verdict))).decode(),
        names=[reference.name for reference in verdict.evidence.enrolment.references],
        caveat=CAVEAT,
    )


def _panels(verdict: Verdict) -> list[Panel]:
    evidence = verdict.evidence
    panels: list[Panel] = []
    if evidence.questioned.found.context:
        panels.append((4, lambda figure: pages.draw(figure, evidence.questioned.found)))
    if verdict.mode is Mode.SCAN:
        panels.append((3.9, lambda figure: scans.draw(figure, verdict)))
    else:
        from paraph.reports import traces  # brings in Numba

        panels.append((5.5, lambda figure: traces.draw(figure, evidence)))
    if evidence.enrolment.scale:
        panels.append((2.2, lambda figure: scores.draw(figure, verdict)))
    return panels


def _picture(panels: list[Panel]) -> bytes:
    heights = [height for height, _ in panels]
    figure = Figure((WIDTH, sum(heights)), dpi=110, layout="constrained")
    parts = figure.subfigures(len(panels), height_ratios=heights, squeeze=False)
    for part, (_, draw) in zip(parts[:, 0], panels, strict=True):
        draw(part)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", metadata={"Software": SOFTWARE}, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()


def _heading(figure: SubFigure, verdict: Verdict, lines: list[str]) -> None:
    def write(text: str, points_down: float, **style: object) -> None:
        place = {"xy": (0, 1), "xytext": (6, -points_down), "xycoords": "axes fraction", "textcoords": "offset points"}
        axes.annotate(text, **place, va="top", parse_math=False, in_layout=False, **style)  # type: ignore[arg-type]

    axes = figure.add_subplot()
    axes.axis("off")
    write(verdict.decision.title(), 4, size=24, weight="bold", color=DECISION_COLOURS[verdict.decision])
    write(f"{_summary(verdict)}.  {CAVEAT}", 34, size=9, color=GRAY)
    write("\n".join(lines), 54, font=REASONS, linespacing=1.5)


def _summary(verdict: Verdict) -> str:
    references = counted(verdict.references, "reference")
    return f"Score {verdict.score:+.2f}, {references}, policy {verdict.policy}, method {verdict.method}"
