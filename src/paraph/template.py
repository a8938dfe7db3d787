"""A signer's references, ready to verify against and to keep."""

from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO, Self, cast

from paraph import __version__, template_file
from paraph.decision.calibration import Calibration
from paraph.enrolment import Enrolment, Reference, calibrated_mode
from paraph.errors import naming
from paraph.files import PathLike, guard_output, write_atomically
from paraph.methods.catalogue import amended, choose
from paraph.methods.default import Default
from paraph.methods.modes import shared_mode
from paraph.methods.protocol import Guard, Method
from paraph.reading import name_of, read_bytes
from paraph.results import Reason
from paraph.signature import Mode, Scan
from paraph.trace import Trace


class Template:
    """What `enroll` makes. It keeps the cleaned references, so a later model enrolls them again by itself.

    One template may be used from many threads.
    """

    def __init__(
        self,
        references: Sequence[Reference],
        method: Method,
        reasons: Sequence[Reason] = (),
        calibration: Calibration | None = None,
        descriptions: dict[str, Sequence[Any]] | None = None,
    ) -> None:
        self.references = tuple(references)
        """Those that count: without duplicates and strangers."""
        self.method = method
        self.reasons = tuple(reasons)
        """What enrolment found that the user should know. Each verdict repeats them."""
        self.calibration = calibration
        self._descriptions = descriptions or {}
        self._enrolments: dict[tuple[Method, Mode], Enrolment[Any]] = {}

    def __repr__(self) -> str:
        return f"Template(method={self.method.key!r}, references={len(self.references)})"

    def changed(
        self,
        method: Method | str | None = None,
        options: Mapping[str, Any] | None = None,
        calibration: Calibration | None = None,
    ) -> Template:
        """The same references. What is not given stays."""
        chosen = amended(self.method, method, options)
        if chosen == self.method and calibration is None:
            return self
        return Template(self.references, chosen, self.reasons, calibration or self.calibration)

    def mode_for(self, questioned: Scan | Trace | None = None) -> Mode:
        """A trace is compared with the traces, if there are any. Otherwise everything is compared as scans."""
        modes = [reference.signature.mode for reference in self.references]
        modes = [mode for mode in modes if mode is not Mode.SCAN] or modes
        mode = shared_mode(self.method, [*modes, questioned.mode] if questioned else modes)
        return calibrated_mode(self.calibration, self.method, mode)

    def enrolment(self, mode: Mode) -> Enrolment[Method]:
        """The references as this template's method sees them."""
        return self._enrolment(self.method.for_mode(mode), mode)

    def guard(self, mode: Mode) -> Enrolment[Guard]:
        """The references as the default matcher sees them, which finds copies and draws the evidence."""
        return cast(Enrolment[Guard], self._enrolment(Default().for_mode(mode), mode))

    def _enrolment(self, matcher: Method, mode: Mode) -> Enrolment[Method]:
        if (matcher, mode) not in self._enrolments:
            references = [r for r in self.references if mode is Mode.SCAN or isinstance(r.signature, Trace)]
            known = self._descriptions.get(model_name(matcher, mode))
            self._enrolments[matcher, mode] = Enrolment(matcher, mode, references, self.calibration, known)
        return self._enrolments[matcher, mode]

    def to_bytes(self) -> bytes:
        mode = self.mode_for()
        enrolments: list[Enrolment[Any]] = [self.enrolment(mode), self.guard(mode)]
        descriptions = {model_name(e.matcher, mode): e.descriptions for e in enrolments if e.matcher.version}
        contents = template_file.Contents(
            self.references, self.method.name, self.method.options, self.reasons, self.calibration, descriptions
        )
        return template_file.encode(contents)

    def save(self, path: PathLike) -> None:
        """Write the template, all of it or nothing, readable by its owner only. It replaces only a template."""
        guard_output(path, template_file.is_template)
        write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, source: PathLike | bytes | BinaryIO) -> Self:
        with naming(name_of(source, "the template")):
            contents = template_file.decode(read_bytes(source))
            method = choose(contents.method, contents.options)
        return cls(contents.references, method, contents.reasons, contents.calibration, contents.descriptions)


def model_name(matcher: Method, mode: Mode) -> str:
    """Names the code, the weights and the mode that descriptions and scores depend on."""
    return "/".join(filter(None, [__version__, matcher.name, matcher.version, mode]))
