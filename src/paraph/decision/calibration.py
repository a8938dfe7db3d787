"""Turn a method's measures into a likelihood ratio, and a policy's error rates into thresholds."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from paraph.decision.policy import Decision, Policy
from paraph.errors import Unreadable, Unsuitable, WrongCall
from paraph.files import PathLike, guard_output, write_atomically
from paraph.signature import Floats, Mode

FORMAT = 1
CALIBRATION_MARK = r'\A{"format":\d+,"method":'
DEVIATES = np.linspace(-6, 6, 25)
"""Score distributions are kept as their quantiles at these standard normal deviates."""
STRANGER_SHARE = 0.1
"""Other writers' signatures may be accepted at this fraction of the rate allowed for skilled forgeries."""


class Thresholds(NamedTuple):
    reject: float
    accept: float

    def decide(self, score: float) -> Decision:
        return Decision.ACCEPT if score > self.accept else Decision.REJECT if score < self.reject else Decision.REVIEW


@dataclass(frozen=True)
class Scale:
    """The calibration for one mode, from `references` references upward."""

    references: int
    weights: Sequence[float]
    """One for each measure, then a constant: log10 likelihood ratio against a skilled forgery."""
    identity_weights: Sequence[float]
    """The same against another writer's signature."""
    genuine: Sequence[float]
    skilled: Sequence[float]
    random: Sequence[float]
    """Quantiles of the score at `DEVIATES`, for each kind of signature."""
    support: int
    """Distinct signatures in the smaller class. Odds beyond this many to 1 were not seen in the data."""

    def __post_init__(self) -> None:
        weights = np.array([self.weights, self.identity_weights], float)
        quantiles = np.array([self.genuine, self.skilled, self.random, DEVIATES], float)
        if not np.isfinite([weights.sum(), quantiles.sum()]).all() or min(self.references, self.support) < 1:
            raise ValueError("a scale holds impossible numbers")

    def score(self, measures: ArrayLike) -> Floats:
        """The score for measures of shape (..., measures)."""
        return _weighed(measures, self.weights)

    def identity(self, measures: ArrayLike) -> Floats:
        return _weighed(measures, self.identity_weights)

    def thresholds(self, policy: Policy, tries: int = 1) -> Thresholds:
        """Where to reject and accept. When the best of several `tries` is judged, they share the false accepts."""
        rate = policy.false_accept / tries
        accept = max(quantile(self.skilled, 1 - rate), quantile(self.random, 1 - rate * STRANGER_SHARE))
        reject = quantile(self.genuine, policy.false_reject)
        # Whatever the rates allow, never decide against the evidence.
        return Thresholds(reject=min(reject, 0.0), accept=max(accept, 0.0))


def _weighed(measures: ArrayLike, weights: Sequence[float]) -> Floats:
    measures = np.atleast_1d(measures)
    if measures.shape[-1] != len(weights) - 1:
        raise Unsuitable("the calibration is for other measures than this method's. Run `paraph calibrate` again.")
    return measures @ weights[:-1] + weights[-1]


def quantile(scores: Sequence[float], share: float) -> float:
    """The score below which `share` of a kept distribution lies."""
    if share in (0, 1):
        return math.inf if share else -math.inf
    return float(np.interp(NormalDist().inv_cdf(share), DEVIATES, scores))


def share_below(scores: Sequence[float], score: float) -> float:
    """The share of a kept distribution that lies below `score`."""
    return NormalDist().cdf(float(np.interp(score, scores, DEVIATES)))


@dataclass(frozen=True)
class Calibration:
    """Every scale of one method with one set of options."""

    method: str
    """The method's `key`."""
    version: str
    """The method's `version`: other weights give other measures."""
    data: str
    """What it was fitted on, in words."""
    scales: Mapping[Mode, Sequence[Scale]]
    """For each mode, in rising order of references, from 1."""
    seen: Sequence[str] = field(default=(), repr=False, compare=False)
    """Fingerprints of the signatures that it was fitted on, and that its network was trained on."""

    def fits(self, method: str, version: str) -> bool:
        """Weights are known by their contents, wherever their file lies; other methods by their key."""
        return self.version == version and (self.method == method or bool(version))

    def must_fit(self, method: str, version: str) -> None:
        """For one that a user names, which is refused and never passed over."""
        if self.fits(method, version):
            return
        if self.version != version and self.method.partition(",")[0] == method.partition(",")[0]:
            raise WrongCall("The calibration was made for other weights. Calibrate with these, or use those.")
        raise WrongCall(f"The calibration is for {self.method}, not {method}. Calibrate that method.")

    def scale(self, mode: Mode, references: int) -> Scale | None:
        return next((scale for scale in reversed(self.scales.get(mode, ())) if scale.references <= references), None)

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT} | asdict(self), separators=(",", ":")) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Raises ValueError, KeyError, TypeError or AttributeError if `text` is no calibration."""
        fields = json.loads(text)
        if fields["format"] != FORMAT:
            raise ValueError(f"format {fields['format']} needs a newer Paraph")
        scales = {Mode(mode): [Scale(**row) for row in rows] for mode, rows in fields["scales"].items()}
        return cls(fields["method"], fields["version"], fields["data"], scales, tuple(map(str, fields.get("seen", ()))))

    def save(self, path: PathLike) -> None:
        """It replaces only a calibration."""
        guard_output(path, CALIBRATION_MARK)
        write_atomically(path, self.to_json().encode())

    @classmethod
    def of(cls, given: Self | PathLike) -> Self:
        return given if isinstance(given, Calibration) else cls.load(given)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        try:
            return cls.from_json(Path(path).read_bytes())
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise Unreadable(f"{path}: not a calibration ({error}). Make one with `paraph calibrate`.") from error
