"""The detection error trade-off curve."""

import io
from collections.abc import Mapping
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

from paraph.errors import WrongCall
from paraph.evaluation.kinds import Kind
from paraph.evaluation.metrics import det_curve, equal_error_rate
from paraph.files import PathLike, guard_output, write_atomically
from paraph.lettering import lettering, wrapped
from paraph.signature import Floats

TICKS = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4])
SIDE, TITLE = 5.6, lettering(12)
CREATOR = "Paraph DET curve"


def guard_det(path: PathLike) -> None:
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise WrongCall(f"{path}: the curve is a .png, .svg or .pdf file. Change the name's ending.")
    guard_output(path, CREATOR)


def save_det(path: PathLike, title: str, genuine: Floats, forged: Mapping[Kind, Floats]) -> None:
    guard_det(path)
    figure = Figure((SIDE, SIDE), dpi=130, layout="constrained")
    limits = ndtri([0.0007, 0.5])
    axes = figure.add_subplot(xlim=limits, ylim=limits, xlabel="Forgeries accepted (%)", ylabel="Genuine rejected (%)")
    figure.suptitle("\n".join(wrapped(title, TITLE, SIDE - 0.2)), font=TITLE, parse_math=False)
    for (kind, scores), dashes in zip(forged.items(), cycle(["-", "--", "-."])):
        rates = ndtri(np.clip(det_curve(genuine, scores), 1e-6, 1 - 1e-6))
        axes.plot(*rates, dashes, label=f"{kind}: EER {equal_error_rate(genuine, scores):.1%}")
    axes.plot(limits, limits, ":", color="gray", linewidth=1)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(TICKS), [f"{100 * tick:g}" for tick in TICKS])
    axes.grid(alpha=0.3)
    if forged:
        axes.legend(loc="upper right")
    buffer = io.BytesIO()
    figure.savefig(buffer, format=Path(path).suffix[1:], metadata={"Creator": CREATOR})
    write_atomically(path, buffer.getvalue())
