"""What a method is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from paraph.decision.calibration import Calibration
from paraph.models import CALIBRATIONS
from paraph.results import Reason
from paraph.signature import Floats, Mode


@dataclass(frozen=True)
class Method(ABC):
    """A way to compare signatures: a frozen dataclass whose fields are its options, with three functions.

    All signatures of one comparison arrive in the same mode. In `Mode.SCAN` they are `Scan`s, traces having been
    drawn; otherwise they are `Trace`s with only the channels that all of them have.
    """

    name: ClassVar[str]
    source: ClassVar[str] = ""
    modes: ClassVar[frozenset[Mode]] = frozenset({Mode.SCAN})
    """The modes that it works in. A comparison uses the richest of them that the signatures allow."""

    @abstractmethod
    def describe(self, signature: Any) -> Any:
        """Whatever the method needs to know of one signature."""

    def enroll(self, references: Sequence[Any]) -> Any:
        """Whatever it needs to know of one signer, from the descriptions of one or more references."""
        return references

    @abstractmethod
    def compare(self, enrolled: Any, questioned: Any) -> ArrayLike:
        """One measure or several, always as many, which calibration weighs into a score. The first is a likeness."""

    def remarks(self, enrolled: Any, questioned: Any) -> list[Reason]:
        """Reasons to add to the verdict. They do not change the decision."""
        return []

    def rank(self, gallery: Sequence[Any], questioned: Any) -> Floats | None:
        """Each enrolled signer's points under the method's own rule of identification, if it has one.

        Higher is better. An empty array means that the rule names nobody.
        """
        return None

    def for_mode(self, mode: Mode) -> Method:
        """The method that does the work in `mode`, for those that hand it on."""
        return self

    @property
    def version(self) -> str:
        """Names the weights, if there are any. Templates keep descriptions that are arrays while it stays the same."""
        return ""

    @property
    def options(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default}

    @property
    def key(self) -> str:
        """Names the calibration that fits: `ldp`, or `ldp,kernel=rbf`."""
        return ",".join([self.name, *(f"{name}={value}" for name, value in self.options.items())])

    @property
    def calibration(self) -> Calibration | None:
        """The calibration that ships for this method and these options. Without one, every verdict is `review`."""
        return shipped_calibration(self.key)


@cache
def shipped_calibration(key: str) -> Calibration | None:
    path = next((path for path in CALIBRATIONS.iterdir() if path.stem == key), None)
    return Calibration.load(path) if path else None


@dataclass(frozen=True)
class Guard(Method):
    """A default matcher. Whichever method scores, it watches for copies, misfiled references and thin evidence."""

    @abstractmethod
    def original(
        self, signature: Any, description: Any, references: Sequence[Any], descriptions: Sequence[Any]
    ) -> int | None:
        """The index of the reference that `signature` is a copy of, if there is one."""

    @abstractmethod
    def doubts(self, signature: Any) -> list[Reason]:
        """Why `signature` cannot be judged: `too_simple`, `too_small`, `stray_points` or `implausible_timing`."""
