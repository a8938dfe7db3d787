"""Files that are known to hold one signature and nothing else, as those of a corpus do."""

from paraph.errors import naming
from paraph.ink.lifting import lift
from paraph.reading import Source, name_of, read
from paraph.signature import Page, Scan
from paraph.trace import Trace


def signature_of(source: Source) -> Scan | Trace:
    """Its signature, without a search."""
    with naming(name_of(source, "the signature")):
        item = next(read(source))
        return lift(item.gray)[0] if isinstance(item, Page) else item
