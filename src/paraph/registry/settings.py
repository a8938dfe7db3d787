"""Where a registry lies, and the rules that it keeps."""

import os
from dataclasses import field, fields
from pathlib import Path
from typing import Annotated, Any, Self

from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic.dataclasses import dataclass

from paraph.errors import WrongCall


class FromEnvironment:
    """A dataclass whose field `name` is set by the variable `PARAPH_NAME`."""

    @classmethod
    def load(cls, **given: Any) -> Self:
        """From `given` or else the environment. None and empty text count as not given."""
        variables = {each.name: os.environ.get(f"PARAPH_{each.name.upper()}") for each in fields(cls)}  # type: ignore[arg-type]
        values = {name: value for name, value in [*variables.items(), *given.items()] if value not in (None, "")}
        if unknown := values.keys() - variables.keys():
            raise WrongCall(f"There is no setting {min(unknown)}. Choose among {', '.join(variables)}.")
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            raise WrongCall(f"PARAPH_{str(first['loc'][0]).upper()} is {first['input']!r}. {first['msg']}.") from None


@dataclass(frozen=True)
class Settings(FromEnvironment):
    home: Path = field(default_factory=lambda: user_data_path("paraph", appauthor=False))
    """Holds the SQLite database and the key file, unless the next two say otherwise."""
    database_url: str | None = field(default=None, repr=False)
    key_file: Path | None = None
    retention_days: Annotated[float, Field(gt=0, le=36_500)] = 30
    """How long questioned signatures and idempotency keys are kept."""
    max_failures: Annotated[int, Field(ge=0, le=1000)] = 10
    """After this many tries in a row that were not accepted, a signer's go to review. 0 turns the rule off."""
    failure_hours: Annotated[float, Field(gt=0, le=876_000)] = 24
    """How long a failed try counts."""
    review_rejections: bool = False
    """Whether only a person may reject."""

    @property
    def database(self) -> str | Path:
        return self.database_url or self.home.expanduser() / "registry.db"
