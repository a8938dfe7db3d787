"""Scans, from a file to a verdict, against the SigNet pipeline on the same files. One thread.

PARAPH_CORPORA is the folder of corpora, PARAPH_TORCH_PYTHON a Python with PyTorch and scikit-image, and PARAPH_SIGNET
a script that prints the SigNet pipeline's milliseconds per image. Without those two, the ratio is left out.
"""

import os
import subprocess
from functools import partial
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits
from timing import in_turns, milliseconds

import paraph
from paraph.evaluation.corpora import Corpus, Kind

TORCH_PYTHON, SIGNET = os.environ.get("PARAPH_TORCH_PYTHON"), os.environ.get("PARAPH_SIGNET")


def signet(cases):
    """0 without it, and for files that it cannot read."""
    if not (TORCH_PYTHON and SIGNET):
        return 0
    call = [TORCH_PYTHON, SIGNET, *(path for path, _ in cases)]
    return float(subprocess.run(call, capture_output=True, check=False).stdout or 0)


def main():
    for name in ("cedar", "bhsig260-hindi", "sigcomp2011-dutch", "utsig"):
        cases = []
        for samples in list(Corpus.open(Path(os.environ["PARAPH_CORPORA"], name)).split("test").writers().values())[:8]:
            genuine, forged = ([s.path for s in samples if s.kind is kind] for kind in (Kind.GENUINE, Kind.SKILLED))
            template = paraph.Template.load(paraph.enroll(genuine[:5]).to_bytes())
            cases += [(path, template) for path in genuine[5:8] + forged[:3]]
        own, peer = in_turns(partial(milliseconds, lambda case: paraph.verify(*case), cases), partial(signet, cases))
        against = f"   SigNet {peer:.1f} ms: {peer / own:.1f}x" if peer else ""
        print(f"{name:34}{own:8.1f} ms{against}", flush=True)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main()
