"""The figures of docs/accuracy.md, on the `test` writers of the scan corpora in PARAPH_CORPORA."""

import os
import sys
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import cv2
import numpy as np
from awkward import WAYS
from PIL import Image

import paraph
from paraph.crops import signature_of
from paraph.evaluation.corpora import Corpus, Kind
from paraph.evaluation.evaluating import assess
from paraph.evaluation.metrics import equal_error_rate
from paraph.evaluation.trials import Described, Loaded, run_trials
from paraph.methods.default import Default

CORPORA = Path(os.environ["PARAPH_CORPORA"])
OUTCOMES = ("accept", "review", "reject", "error")
PUBLISHED_REFERENCES = {"cedar": 12, "bhsig260-hindi": 10, "sigcomp2011-dutch": 10, "utsig": 12}


def evaluated(described, references=5, draws=10):
    return assess(described, run_trials(described, references, draws), references)


def percent(estimate):
    return "{:.1%} ({:.1%}-{:.1%})".format(*estimate)


def skilled(evaluation):
    return evaluation.summary.errors[Kind.SKILLED]


def redone(loaded, change):
    """The corpus with `change(gray, sample)` applied to each file before Paraph sees it."""
    signatures = [signature_of(change(np.asarray(Image.open(s.path).convert("L")), s)) for s in loaded.samples]
    return Described.of(replace(loaded, signatures=signatures), Default())


def swapped_tones(loaded):
    """Genuine signatures get the forgeries' usual paper tone and ink darkness, and the forgeries theirs."""

    def tones(gray):
        return np.percentile(gray, [0.5, 50])

    usual = {
        kind: np.median([tones(Image.open(s.path)) for s in loaded.samples[::5] if s.kind is kind], axis=0)
        for kind in (Kind.GENUINE, Kind.SKILLED)
    }

    def swap(gray, sample):
        (ink, paper), other = tones(gray), usual[Kind.SKILLED if sample.kind is Kind.GENUINE else Kind.GENUINE]
        return np.clip(other[1] + (gray - paper) * (other[1] - other[0]) / (paper - ink), 0, 255).astype(np.uint8)

    return redone(loaded, swap)


def print_policies(evaluations):
    kinds = np.concatenate([evaluation.trials.kind for evaluation in evaluations])
    for policy in evaluations[0].decisions:
        decisions = np.concatenate([evaluation.decisions[policy] for evaluation in evaluations])
        for kind in (Kind.GENUINE, Kind.SKILLED, Kind.RANDOM):
            shares = [f"{np.mean(decisions[kinds == kind] == one):.2%}" for one in ("accept", "review", "reject")]
            print(f"  {policy:9}{kind:8}", *shares)


def signers(loaded, random):
    """Each writer's template from five genuine signatures, and their other files."""
    writers = defaultdict(list)
    for sample in loaded.samples:
        writers[sample.writer].append(sample)
    for files in writers.values():
        files = sorted((files[n] for n in random.permutation(len(files))), key=lambda f: f.kind is not Kind.GENUINE)
        yield paraph.enroll([sample.path for sample in files[:5]]), files[5:]


def whole_path(loaded, draws=2):
    """From files, with every guard and correction: each verdict's kind, decision and score."""
    for draw in range(draws):
        for template, samples in signers(loaded, np.random.default_rng(draw)):
            for sample in (sample for sample in samples if sample.kind is not Kind.SIMPLE):
                try:
                    verdict = paraph.verify(sample.path, template)
                    yield sample.kind, verdict.decision, verdict.score
                except paraph.ParaphError:
                    yield sample.kind, "error", -99


def print_whole_path(title, rows):
    kinds, decisions, scores = map(np.array, zip(*rows, strict=True))
    print(f"  {title}: EER {equal_error_rate(scores[kinds == 'genuine'], scores[kinds == 'skilled']):.1%}", end="")
    for kind in ("genuine", "skilled"):
        print(f"; {kind}", *(f"{np.mean(decisions[kinds == kind] == one):.2%}" for one in OUTCOMES), end="")
    print(flush=True)


def print_awkward_files(corpora):
    """A genuine and a forged file of five writers from each corpus, saved in every way that the tests know."""
    changes = defaultdict(list)
    for loaded in corpora:
        for template, samples in islice(signers(loaded, np.random.default_rng(0)), 5):
            for sample in samples[0], samples[-1]:
                gray = np.asarray(Image.open(sample.path).convert("L"))
                clean = paraph.verify(gray, template)
                for way, change in WAYS.items():
                    try:
                        verdict = paraph.verify(change(gray), template)
                        changes[way].append((abs(verdict.score - clean.score), verdict.decision == clean.decision))
                    except paraph.ParaphError:
                        changes[way].append((99, False))
    print("The score's change (median, 90th percentile, most), and the share of verdicts that stay")
    for way, rows in changes.items():
        moved, same = np.transpose(rows)
        print(f"  {way:22}", *(f"{each:5.2f}" for each in np.percentile(moved, [50, 90, 100])), f"{same.mean():.0%}")


def main():
    cv2.setNumThreads(1)
    by_count, corpora, verdicts = {1: [], 2: [], 5: []}, [], []
    for name, published in PUBLISHED_REFERENCES.items():
        loaded = Loaded.of(Corpus.open(CORPORA / name).split("test"))
        described = Described.of(loaded, Default())
        print(f"{name}: {len(loaded.samples)} files, {len(loaded.failures)} not read")
        for count, evaluations in by_count.items():
            evaluations.append(evaluated(described, count))
            print(f"  {count} references: EER {percent(skilled(evaluations[-1]).eer)}")
        five = by_count[5][-1].summary
        print(
            f"  other writers {five.errors[Kind.RANDOM].eer.value:.2%}, Cllr {five.errors[Kind.SKILLED].cllr.value:.2f}"
        )
        for kind in (Kind.GENUINE, Kind.SKILLED):
            print(f"  balanced, {kind}:", *(f"{share.value:.1%}" for share in five.policies["balanced"][kind].values()))
        many = skilled(evaluated(described, published, draws=5))
        print(f"  {published} references: {many.eer.value:.1%}, and {many.eer_per_writer.value:.1%} per writer")
        corpora.append(loaded)
        verdicts += (rows := list(whole_path(loaded)))
        print_whole_path("through verify", rows)
        if name == "cedar":
            print(f"  tones swapped: {skilled(evaluated(swapped_tones(loaded))).eer.value:.2%}", end=", ")
            print(f"against {five.errors[Kind.SKILLED].eer.value:.2%}")
            coarse = redone(loaded, lambda gray, _: np.asarray(Image.fromarray(gray).reduce(3)))
            print(f"  a third of the resolution: {skilled(evaluated(coarse)).eer.value:.1%}", flush=True)
    for count, evaluations in by_count.items():
        print(f"Pooled, {count} references: accept, review, reject")
        print_policies(evaluations)
    print_whole_path("Pooled, through verify", verdicts)
    print_awkward_files(corpora)


if __name__ == "__main__":
    main()
