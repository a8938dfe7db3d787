"""The figures for identification among many.

    python benchmarks/identification.py [speed] [accuracy] [--signers N] [--split test|validation]

`speed` runs by default, on invented writers. `accuracy` needs the corpora in PARAPH_CORPORA, and takes some minutes.
It exits 1 if a figure misses its target.
"""

import argparse
import math
import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import batched, islice, permutations
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2
import numpy as np

import paraph
from paraph import api
from paraph.crops import signature_of
from paraph.enrolment import Reference
from paraph.evaluation.corpora import Corpus, Kind
from paraph.evidence import Questioned
from paraph.extraction import Found
from paraph.ink.drawing import draw
from paraph.methods.default import Default
from paraph.registry import codes, gallery, tables
from paraph.registry.signers import _model_of
from paraph.signature import Mode
from paraph.synthesis import Writer, scan
from paraph.template import model_name

CORPORA = ["cedar", "bhsig260-hindi", "sigcomp2011-dutch", "utsig"]
REFERENCES, TIMED = 5, 20
MATCHER = Default().for_mode(Mode.SCAN)
cv2.setNumThreads(1)


class Padding:
    """Signers made of one invented writer's left half and another's right half, so that 317 writers give 100,000.

    Each has its own row and encrypted code. Their templates would fill 30 GB, so one is stored just before a search
    shortlists it.
    """

    def __init__(self, registry, count):
        self._registry, self._stored = registry, set()
        writers = range(math.isqrt(count) + 2)
        self._inks = [[draw(Writer(10_000 + seed).sign(n)) for n in range(REFERENCES)] for seed in writers]
        described = [list(map(MATCHER.describe, inks)) for inks in self._inks]
        self._left, self._right = ([[d[side * d[:, -3] > 0] for d in each] for each in described] for side in (-1, 1))
        # A code is the sign of a sum over cells, so the halves' sums add up.
        totals = [[np.sqrt(d[:, -1]).sum() for d in each] for each in described]
        left, right = (
            [sum(map(_sums, *pair, strict=True)) for pair in zip(half, totals, strict=True)]
            for half in (self._left, self._right)
        )
        common = {"revision": 1, "method": "default", "model": _model_of(self.template("padding 0 1")), "reasons": []}
        common |= {"reference_count": REFERENCES, "created": "", "created_by": "", "updated": ""}
        for pairs in batched(islice(permutations(writers, 2), count), 10_000, strict=False):
            with registry.store.write() as transaction:
                made = {f"padding {a} {b}": np.packbits(left[a] + right[b] > 0).tobytes() for a, b in pairs}
                transaction.db.execute(tables.signers.insert(), [common | {"id": name} for name in made])
                rows = [{"signer": n, "code": transaction.seal(tables.codes.c.code, n, c)} for n, c in made.items()]
                transaction.db.execute(tables.codes.insert().values(model=codes.code_model()), rows)

    def template(self, name):
        a, b = map(int, name.split()[1:])
        references = [Reference("", ink) for ink in self._inks[a]]
        descriptions = list(map(np.vstack, zip(self._left[a], self._right[b], strict=True)))
        for each in descriptions:
            each[:, -1] /= each[:, -1].sum()
        return paraph.Template(references, Default(), descriptions={model_name(MATCHER, Mode.SCAN): descriptions})

    def prepare(self, signature):
        nearest = self._registry.gallery.nearest(codes.code_of([MATCHER.describe(signature)]), gallery.SHORTLIST)
        with self._registry.store.write() as transaction:
            for name in {name for _, name in nearest if name.startswith("padding")} - self._stored:
                self._stored.add(name)
                data = self.template(name).to_bytes()
                sealed = transaction.seal(tables.templates.c.template, name, data)
                transaction.db.execute(tables.templates.insert(), {"signer": name, "template": sealed})


def _sums(description, total):
    return codes.wave_sums(description) * np.sqrt(description[:, -1]).sum() / total


def milliseconds(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return 1000 * (time.process_time() - started)


def speed(registry, arguments):
    """CPU time from a PNG file's bytes to the answer, with the index in memory. The median of 20 signatures."""
    files = [cv2.imencode(".png", scan(Writer(seed).sign(9)))[1].tobytes() for seed in range(2 * TIMED)]
    templates = [
        registry.enroll(str(seed), [scan(Writer(seed).sign(n), seed=n) for n in range(REFERENCES)])
        for seed in range(TIMED)
    ]
    padding = Padding(registry, arguments.signers - TIMED)
    yield "Reading the index, once for each process, ms", milliseconds(registry.gallery.refresh), None, None, ""
    for file, template in zip(files, templates * 2, strict=True):
        padding.prepare(signature_of(file))
        paraph.verify(file, template)
    verify = statistics.median(milliseconds(paraph.verify, *pair) for pair in zip(files, templates, strict=False))
    for title, some in {"someone on file": files[:TIMED], "a stranger": files[TIMED:]}.items():
        identify = statistics.median(milliseconds(registry.identify, file) for file in some)
        detail = f"{identify:.0f} ms against {verify:.1f} ms, {arguments.signers:,} signers"
        yield f"identify of {title} against one verify", identify / verify, None, 10, detail


def accuracy(registry, arguments):
    """Five genuine signatures of each writer, drawn at random, are enrolled. Every other one is questioned."""
    templates, questions, unread = {}, [], 0
    for name in CORPORA:
        for writer, samples in (
            Corpus.open(Path(os.environ["PARAPH_CORPORA"], name)).split(arguments.split).writers().items()
        ):
            genuine = []
            for sample in (sample for sample in samples if sample.kind is Kind.GENUINE):
                unread += 1
                with suppress(paraph.ParaphError):
                    genuine.append(signature_of(sample.path))
                    unread -= 1
            genuine = [genuine[index] for index in np.random.default_rng(len(templates)).permutation(len(genuine))]
            if len(genuine) > REFERENCES:
                templates[f"{name} {writer}"] = registry.enroll(f"{name} {writer}", genuine[:REFERENCES])
                questions += [(f"{name} {writer}", Questioned(Found(each))) for each in genuine[REFERENCES:]]

    counts = Counter()
    for writer, questioned in questions:
        ranking = api.rank(iter([questioned]), templates)
        counts["full"] += ranking[0].signer == writer
        counts["full match"] += ranking[0].signer == writer and ranking[0].match
        counts["full false"] += any(each.match for each in ranking if each.signer != writer)

    padding = Padding(registry, arguments.signers - len(templates))
    # Nothing is timed, so the registry is handed its templates from memory.
    registry.signers.load = lambda name: templates.get(name) or padding.template(name)
    for writer, questioned in questions:
        ranking = registry.gallery.ranked([questioned], top=5)
        counts["short"] += ranking[0].signer == writer
        counts["short match"] += ranking[0].signer == writer and ranking[0].match
        counts["short false"] += any(each.match for each in ranking if each.signer != writer)

    share = {key: 100 * counts[key] / (len(questions) + unread) for key in counts}
    few, many = f"{len(templates)} writers", f"{arguments.signers:,} signers"
    yield (
        f"Rank-1 among {few}, %",
        share["full"],
        99.3,
        None,
        f"{len(questions):,} questioned; {unread} unread count as wrong",
    )
    yield f"Rank-1 among {many}, %", share["short"], None, None, "shortlisted, then ranked"
    yield "Lost to the shortlist and the padding, points", share["full"] - share["short"], None, 1, ""
    for key, among in {"full": few, "short": many}.items():
        yield f"The writer is a match among {among}, %", share[f"{key} match"], None, None, ""
        yield f"Someone else is a match among {among}, %", share[f"{key} false"], None, None, ""


PARTS = {part.__name__: part for part in (speed, accuracy)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=PARTS, default=["speed"])
    parser.add_argument("--signers", type=int, default=100_000)
    parser.add_argument("--split", choices=["test", "validation"], default="test")
    arguments, missed = parser.parse_args(), False
    for variable in ("PARAPH_DATABASE_URL", "PARAPH_KEY_FILE"):
        os.environ.pop(variable, None)
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as home, paraph.Registry(home) as registry:
            for title, value, least, most, detail in PARTS[part](registry, arguments):
                target = f">= {least}" if least else f"<= {most}" if most else ""
                missed |= not (least or -math.inf) <= value <= (most or math.inf)
                print(f"{title:52} {value:7.2f} {target:8} {detail}", flush=True)
    sys.exit(missed)


if __name__ == "__main__":
    main()
