"""Expected failures that only a registry has."""

from paraph.errors import ParaphError


class NotFound(ParaphError):
    """No such signer, reference, review or key."""

    code = "not_found"


class Conflict(ParaphError):
    """The request is sound, but the registry's state rules it out: a review that is already settled, say."""

    code = "conflict"


class Outdated(ParaphError):
    """A signature was judged against a template that has changed since. It must be judged again."""

    code = "conflict"


class Unauthorized(ParaphError):
    """The caller's key is unknown or revoked."""

    code = "unauthorized"


class Forbidden(ParaphError):
    """The caller's role does not allow it."""

    code = "forbidden"


class Unavailable(ParaphError):
    """The database cannot be reached. Trying again later may work."""

    code = "unavailable"


class NoRegistry(Unavailable):
    """There is none where the settings say, and none was to be made."""


class WrongKey(ParaphError):
    """The encryption key is missing, or is not this registry's."""

    code = "wrong_key"


class Tampered(ParaphError):
    """Something in the database is not as Paraph wrote it."""

    code = "tampered"
