"""Sums of money, as people write them."""

import re
from decimal import Decimal

from paraph.errors import WrongCall

type Amount = Decimal | int | float | str

MAX_DIGITS = 30
_CURRENCY = r"(?:[A-Z]{3}|[A-Z]{0,2}[$€£¥₹]|Rs\.?|kr\.?|zł|Fr\.)"
_WRITTEN = re.compile(
    rf"{_CURRENCY}?\s*"
    r"(?P<number>(?P<whole>[0-9]+|[1-9][0-9]{0,2}(?P<group>[,.'’\s])(?:[0-9]{2,3}(?P=group))*[0-9]{3})"
    r"(?:(?!(?P=group))[.,](?P<fraction>[0-9]+))?)"
    rf"\s*{_CURRENCY}?"
)
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_WITH_COMMA = re.compile(
    rf"{_CURRENCY}?\s*(?:[1-9][0-9]{{0,2}},[0-9]{{3}}(?:\.[0-9]+)?|[0-9][0-9'’\s]*,[0-9]{{2}})\s*{_CURRENCY}?"
)


def amount_of(amount: Amount) -> Decimal:
    """From a number, or from text such as 1234.5, $1,234.50 or 1.234,50 €. Text that could mean two sums is refused."""
    if isinstance(amount, str):
        text = amount.strip()
        if len(text) <= MAX_DIGITS and (written := _WRITTEN.fullmatch(text)):
            if _AMBIGUOUS.fullmatch(written["number"]):
                raise WrongCall(f"The amount {text} may be thousands or a fraction. Write it as 1234 or 1234.00.")
            return Decimal(re.sub("[^0-9]", "", written["whole"]) + "." + (written["fraction"] or ""))
    elif isinstance(amount, Decimal | int | float) and not isinstance(amount, bool):
        number = Decimal(str(amount))
        if number.is_finite() and 0 <= number < 10**MAX_DIGITS and number.adjusted() > -MAX_DIGITS:
            return number
    raise WrongCall(f"{amount!r:.40} is no amount. Give a sum that is not negative, such as 1234.50.")


def as_one(first: str, second: str) -> Decimal | None:
    """The sum that two texts make with a comma between them, if they make one: 90 and 000.00, or 90 and 50."""
    if not _WITH_COMMA.fullmatch(text := f"{first},{second}") or len(text) > MAX_DIGITS:
        return None
    return amount_of(text if re.search(r",\d\d(?!\d)", text) else first + second)
