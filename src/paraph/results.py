"""What Paraph answers. These fields are also those of `--json` and of the HTTP replies."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from paraph.decision.policy import Decision
from paraph.files import PathLike
from paraph.signature import Box, Mode

if TYPE_CHECKING:
    from paraph.evidence import Evidence


class Result:
    """A dataclass that can be sent as JSON."""

    def to_dict(self: Any) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Reason(Result):
    """One thing that the user should know: a stable code for programs and a sentence for people."""

    code: str
    message: str


@dataclass(frozen=True)
class Verdict(Result):
    """The answer to "did this person sign this?"."""

    decision: Decision
    score: float
    """Log10 likelihood ratio, genuine against skilled forgery. Higher is more genuine."""
    reasons: tuple[Reason, ...]
    policy: str
    method: str
    model: str
    """The version of the code and weights that judged."""
    mode: Mode
    references: int
    """How many references counted."""
    page: int | None = None
    box: Box | None = None

    # The evidence holds ink. It is no field, so that it stays out of JSON, logs and comparisons.
    if TYPE_CHECKING:

        @property
        def evidence(self) -> Evidence: ...

    def with_evidence(self, evidence: Evidence) -> Verdict:
        object.__setattr__(self, "evidence", evidence)
        return self

    def save_report(self, path: PathLike) -> None:
        """Write the evidence as one self-contained `.html` page, or as a `.png`. It replaces only a report."""
        from paraph.reports import save_report

        save_report(self, path)

    def _repr_html_(self) -> str:
        from paraph.reports import html_fragment

        return html_fragment(self)


@dataclass(frozen=True)
class Candidate(Result):
    """A signer who may have written the questioned signature."""

    signer: str
    score: float
    """Log10 likelihood ratio, this signer against another; methods that rank by a rule of their own give its points."""
    match: bool
    """Whether the likeness is too close to be chance in a gallery of this size. If none matches, nobody is on file."""


@dataclass(frozen=True)
class Detection(Result):
    """A place where a document is signed."""

    page: int
    """From 1."""
    box: Box
    confidence: float
