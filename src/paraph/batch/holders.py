"""Whose an item is: references on disk, or a signer or an account in the registry, where its verdict is recorded."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from paraph.batch.items import Item, contents
from paraph.batch.jobs import Known
from paraph.errors import ParaphError, TooLarge, Unreadable, WrongCall
from paraph.mandates import MandateVerdict
from paraph.references import sources_in
from paraph.results import Verdict
from paraph.template_file import MAX_REFERENCES, is_template

if TYPE_CHECKING:
    from paraph.registry import Attempt, Registry
    from paraph.registry.mandates import AccountAttempt

KEPT_TEMPLATES = 256


class Holders:
    def __init__(self, registry: Registry | None = None) -> None:
        self._given = registry
        self._made: OrderedDict[str, bytes] = OrderedDict()

    @cached_property
    def registry(self) -> Registry:
        """Opened only when an item needs it."""
        from paraph.registry import Registry

        return self._given or Registry(create=False)

    @cached_property
    def _registry_exists(self) -> bool:
        from paraph.registry.errors import NoRegistry

        try:
            return bool(self.registry)
        except NoRegistry:
            return False

    def close(self) -> None:
        if "registry" in vars(self) and not self._given:
            self.registry.close()

    def known(self, item: Item) -> Known:
        if not item.references:
            return self._on_file(item.signer, item.account)
        for account in item.account:
            if self._registry_exists and self.registry.mandates.find(account):
                raise WrongCall(f"The account {account!r} has a mandate, which references would skip. Remove them.")
        return self._on_disk(item.references)

    def check_amount(self, item: Item, known: Known) -> None:
        """Refuses a row whose amount could get round a limit in a mandate."""
        if item.references or item.amount == "":
            return
        if known.mandate:
            limits = known.mandate.limits
        else:
            alone = self.registry.mandates.limits(known.name)
            limits = list(alone.values())
            for account, limit in alone.items():
                if not isinstance(item.amount, Decimal) or item.amount > limit:
                    raise WrongCall(
                        f"The row names no account with a mandate, and {known.name} alone signs only up to {limit:f} "
                        f"for {account}. Name its account, in a column called account."
                    )
        amount, uncut = item.amount, item.uncut_amount
        if uncut and isinstance(amount, Decimal) and any(amount <= limit < uncut for limit in limits):
            raise WrongCall(
                f"The amount may be {amount:f}, or {uncut:f} cut at its comma, and a mandate's rule depends on it. "
                "Write it with a decimal point and no comma, as 1234.00."
            )

    def keep(self, templates: dict[str, bytes]) -> None:
        self._made |= templates
        while len(self._made) > KEPT_TEMPLATES:
            self._made.popitem(last=False)

    def record(self, judged: Sequence[Attempt | AccountAttempt]) -> Iterator[Verdict | MandateVerdict | ParaphError]:
        """In order and in one transaction. An item whose signer was erased meanwhile gets its error."""
        from paraph.registry import attempts, mandates
        from paraph.registry.errors import Conflict, NotFound

        recorded: list[Verdict | MandateVerdict | ParaphError] = []
        with self.registry.store.write() as transaction:
            for each in judged:
                try:
                    if isinstance(each, attempts.Attempt):
                        recorded.append(attempts.record(transaction, each))
                    else:
                        recorded.append(mandates.record(transaction, each))
                except (NotFound, Conflict) as error:
                    recorded.append(error)
        return iter(recorded)

    def _on_disk(self, path: Path) -> Known:
        name = str(path)
        if name in self._made:
            self._made.move_to_end(name)
            return Known(name, {name: self._made[name]})
        try:
            paths = [Path(str(each)) for each in sources_in(path)]
        except OSError as error:
            raise Unreadable(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
        if len(paths) > MAX_REFERENCES:
            raise TooLarge(f"{path}: it holds more than {MAX_REFERENCES} files. Name the folder of one signer.")
        files = tuple((str(each), contents(each, str(each))) for each in paths)
        if is_template(path):
            return Known(name, dict(files))
        return Known(name, files=files)

    def _on_file(self, signer: str, account: tuple[str, ...]) -> Known:
        from paraph.registry.errors import Conflict, NotFound
        from paraph.registry.records import checked_name

        signers, mandates = self.registry.signers, self.registry.mandates
        spellings, named = list(map(checked_name, account)), [checked_name(signer)] if signer else []
        # Any mandate comes before any signer, so that no spelling of an account gets round its rule.
        for name in dict.fromkeys(spellings + named):
            if mandate := mandates.find(name):
                if named and named != [name] and mandates.find(named[0]):
                    raise Conflict(f"{name!r} and {signer!r} both have a mandate. Name only one of them.")
                return Known(name, {each: signers.template_bytes(each) for each in mandate.signers}, mandate=mandate)
        # Where there are mandates, an account without one may be a misspelling of an account with one.
        if named and spellings and named != spellings and mandates.accounts(limit=1):
            raise NotFound(f"The account {spellings[0]!r} has no mandate. Check the id and its zeros, or set one.")
        for name in (names := named or spellings):
            with suppress(NotFound):
                return Known(name, {name: signers.template_bytes(name)})
        raise NotFound(f"No signer or account is called {' or '.join(map(repr, names))}. Check the id, or enroll them.")
