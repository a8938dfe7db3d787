"""Methods by name: those built in, those that a program registers, and those that installed packages offer."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from paraph.errors import WrongCall
from paraph.methods.protocol import Method
from paraph.signature import Mode

# Named and not imported, so that a command pays only for the method that it uses.
BUILT_IN = {
    "default": "default.Default",
    "dtw": "dtw.Dtw",
    "mask-overlap": "mask_overlap.MaskOverlap",
    "relative-distance": "relative_distance.RelativeDistance",
    "temporal-distance": "temporal_distance.TemporalDistance",
    "slope-histogram": "slope_histogram.SlopeHistogram",
    "shadow-mask": "shadow_mask.ShadowMask",
    "vote": "vote.Vote",
    "lbp": "lbp.Lbp",
    "riu2-lbp": "riu2_lbp.Riu2Lbp",
    "ldp": "ldp.Ldp",
    "lderivp": "lderivp.LDerivP",
    "glcm": "glcm.Glcm",
    "circular-grid": "circular_grid.CircularGrid",
    "circular-grid-dft": "circular_grid.CircularGridDft",
    "rectangular-grid": "rectangular_grid.RectangularGrid",
    "cluster-points": "cluster_points.ClusterPoints",
    "geometric-points": "geometric_points.GeometricPoints",
}
ENTRY_POINTS = "paraph.methods"

_registered: dict[str, type[Method]] = {}


def register[M: type[Method]](method: M) -> M:
    """A class decorator that makes a method of your own known by its name, in this process."""
    name = getattr(method, "name", "")
    if not name or (name in BUILT_IN and method is not method_class(name)):
        raise WrongCall(f"{method.__name__} needs a `name` of its own, which no built-in method has.")
    _registered[name] = method
    return method


def names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *_registered, *_installed()]))


def method_class(name: str) -> type[Method]:
    """A name is only ever looked up, so a template cannot make Paraph import code of the template's choosing."""
    if name in BUILT_IN:
        module, attribute = BUILT_IN[name].rsplit(".", 1)
        return getattr(import_module(f"paraph.methods.{module}"), attribute)
    if name in _registered:
        return _registered[name]
    if entry := _installed().get(name):
        return register(entry.load())
    raise WrongCall(f"There is no method {name!r}. Choose one of {', '.join(names())}, or register your own first.")


def choose(method: Method | str = "default", options: Mapping[str, Any] | None = None) -> Method:
    """The method of that name, with its options checked and, where they are text, converted."""
    if isinstance(method, Method):
        kind, given = register(type(method)), method.options | dict(options or {})
    else:
        kind, given = method_class(str(method)), dict(options or {})
    if given:
        from paraph.methods.options import checked

        return kind(**checked(kind, given))
    return method if isinstance(method, Method) else kind()


def amended(old: Method, method: Method | str | None, options: Mapping[str, Any] | None) -> Method:
    """What is not given stays, but the options of one method do not pass to another."""
    return choose(old if not method or method == old.name else method, options)


def summary(name: str) -> dict[str, Any]:
    """What `paraph methods` says of a method. Each option is described in JSON Schema."""
    from paraph.methods.options import schemas

    method = method_class(name)
    return {
        "name": name,
        "accepts": ["scan", "trace"] if Mode.SCAN in method.modes else ["trace"],
        "source": method.source,
        "description": (method.__doc__ or "").partition("\n")[0],
        "options": schemas(method),
    }


def _installed() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)}
