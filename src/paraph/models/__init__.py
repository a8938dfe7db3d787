"""The weights and calibration tables that ship with Paraph, and their loading."""

import hashlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from paraph.errors import Unreadable
from paraph.files import write_atomically

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

FOLDER = Path(__file__).parent
CALIBRATIONS = FOLDER / "calibrations"


@cache
def network(path: Path) -> InferenceSession:
    """An ONNX network, loaded once. It runs on the calling thread, and many threads may call it at once."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the networks are small: cores are better spent on several signatures
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise Unreadable(f"{path}: not an ONNX network. Make one with `paraph train`.") from error


def save_network(path: Path, data: bytes) -> None:
    """Write an ONNX file, and forget the one that was loaded from there."""
    write_atomically(path, data)
    network.cache_clear()
    digest.cache_clear()


def inputs_of(path: Path) -> dict[str, list[int | str]]:
    """The shape of each input, by which a network's kind is known. A file that is no network has none."""
    try:
        return {each.name: each.shape for each in network(path).get_inputs()}
    except Unreadable:
        return {}


@cache
def digest(path: Path) -> str:
    """A short name for the contents of a weights file."""
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    except OSError as error:
        raise Unreadable(f"{path}: the weights cannot be read ({error.strerror}). Check the path.") from error
