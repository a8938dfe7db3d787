"""An invented person, and those who forge their signature."""

from dataclasses import replace
from enum import IntEnum, auto
from typing import override

import numpy as np
from numpy.random import Generator

from paraph.errors import TooLarge, WrongCall
from paraph.signature import Floats
from paraph.synthesis.alphabets import LATIN
from paraph.synthesis.autographs import Script, design, everyday, invent_name
from paraph.synthesis.motor import Hand, perform
from paraph.synthesis.plan import Plan
from paraph.trace import Trace

SCRIPT_SHARES = {Script.LATIN: 0.55, Script.RIGHT_TO_LEFT: 0.15, Script.HEADLINE: 0.15, Script.BLOCK: 0.15}
WIDEST = 70
"""Millimetres: a long name is written smaller, to fit."""
LONGEST_LINE = 200


class _Stream(IntEnum):
    """Independent random numbers, so that no signature depends on which were asked for before it."""

    PERSON = auto()
    RHYTHM = auto()
    SIGNING = auto()
    FORGING = auto()
    WRITING = auto()
    LOOSENESS = auto()


class Writer:
    """The person numbered `seed`. Traces are in millimetres and seconds, with pressure from 0 to 1."""

    def __init__(self, seed: int, script: Script | str | None = None) -> None:
        self.seed = seed
        random = self._random(_Stream.PERSON)
        usual = random.choice(list(SCRIPT_SHARES), p=list(SCRIPT_SHARES.values()))
        self.script = Script.named(str(usual) if script is None else script)
        self.name = invent_name(random)
        """Random syllables. A Latin signature spells them, or their initials."""
        self._hand = _hand(random)
        self._slant = random.normal(0.3 if self.script is Script.LATIN else 0.08, 0.18)
        self._rise = random.normal(0.06, 0.07) * (-1 if self.script is Script.RIGHT_TO_LEFT else 1)
        self._breadth = random.uniform(0.8, 1.25)
        self._looseness = random.uniform(0.9, 1.35)
        self._autograph = design(self.script, self.name, random)
        width = np.ptp(self._autograph.plan().targets.real) * self._breadth
        self._size = min(random.uniform(0.3, 0.45), WIDEST * random.uniform(0.75, 1) / width)

    def __repr__(self) -> str:
        return f"Writer({self.seed}, {self.script.value!r})"

    def sign(self, n: int = 0) -> Trace:
        """Their genuine signature number `n`."""
        random = self._random(_Stream.SIGNING, n)
        loose = self._looseness * random.uniform(0.8, 1.25)
        plan = self._autograph.varied(random, 0.085 * loose, lapses=0.035 * loose).plan()
        plan = plan.restyled(*random.normal(0, 0.05 * loose, 2)).shaken(random, 0.06 * loose)
        plan = self._posed(plan.warped(random, 0.07 * loose), random.normal(0, loose, 4))
        return perform(plan, _today(self._hand, random), random)

    def forge(self, n: int = 0) -> Trace:
        """Skilled forgery number `n`. Each is by another hand, and some hands are better at it than others."""
        random = self._random(_Stream.FORGING, n)
        clumsy = random.uniform(0.85, 1.2) * self._looseness**0.7
        # A forger's own habits pull every feature one way or the other: none is right by luck.
        roundness, reach, rounding, *pose = clumsy * random.choice([-1, 1], 7) * random.uniform(0.6, 1.4, 7)
        plan = self._copied(random, clumsy, 0.5, 0.3 * roundness, 0.2 * reach)
        plan = self._posed(plan, np.multiply(pose, [5, 2.5, 1.5, 1.5]))
        hand = replace(
            _hand(random),
            beat=self._hand.beat * (1 + clumsy * random.lognormal(-0.5, 0.5)),
            overlap=self._hand.overlap * np.exp(0.12 * rounding - 0.12),
            taper=random.uniform(0.008, 0.03),
            unsteadiness=0.2,
            tremor=clumsy * random.uniform(0.03, 0.07),
            care=min(1, clumsy * random.uniform(0.2, 0.8)),
        )
        return perform(_with_lifts(plan, random, 0.04 * clumsy), hand, random)

    def write(self, text: str, n: int = 0) -> Trace:
        """A line of their ordinary handwriting: Latin letters, digits, spaces and `/.,-`."""
        if len(text) > LONGEST_LINE:
            raise TooLarge(f"The text is longer than the limit of {LONGEST_LINE} characters. Write a line at a time.")
        if unknown := set("".join(text.split())) - set(LATIN):
            raise WrongCall(f"An invented writer cannot write {min(unknown)!r}. Use A-Z, a-z, digits and /.,- only.")
        if not text.strip():
            raise WrongCall("There is nothing to write. Give at least one letter or digit.")
        random = self._random(_Stream.WRITING, n)
        plan = everyday(text, self.seed).varied(random, 0.05, lapses=0.03).plan()
        plan = plan.shaken(random, 0.03).warped(random, 0.04)
        targets = 0.26 * (plan.targets + 0.6 * self._slant * plan.targets.imag)
        return perform(plan.through(targets), replace(_today(self._hand, random), overlap=0.3), random)

    def _random(self, stream: _Stream, n: int = 0) -> Generator:
        if min(self.seed, n) < 0:
            raise WrongCall(f"Writers and their signatures are numbered from 0, and {min(self.seed, n)} is less.")
        return np.random.default_rng([stream, n, self.seed])

    def _copied(self, random: Generator, clumsy: float, lapses: float, roundness: float, reach: float) -> Plan:
        """The signature as a forger means to draw it."""
        plan = self._autograph.varied(random, 0.16 * clumsy, lapses=lapses * clumsy).plan()
        return plan.restyled(roundness, reach).shaken(random, 0.1 * clumsy).warped(random, 0.12 * clumsy)

    def _posed(self, plan: Plan, departures: Floats) -> Plan:
        """In millimetres. `departures` are from their slant, rise, breadth and size, in standard deviations."""
        slant, rise, breadth, larger = departures * [0.045, 0.025, 0.06, 0.07]
        x, y = plan.targets.real, plan.targets.imag
        upright = x * self._breadth * np.exp(breadth) + (self._slant + slant) * y + 1j * y
        return plan.through(upright * self._size * np.exp(larger + 1j * (self._rise + rise)))


class HardWriter(Writer):
    """To train on: they may be very steady or very loose, and some of their forgers write fluently and come close."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._looseness = self._random(_Stream.LOOSENESS).uniform(0.6, 1.7)

    @override
    def forge(self, n: int = 0) -> Trace:
        random = self._random(_Stream.FORGING, n)
        clumsy, slow = random.uniform(0.55, 1.2) * self._looseness**0.6, random.random() ** 1.5
        roundness, reach, rounding, *pose = random.normal(0, clumsy, 7)
        plan = self._copied(random, clumsy, random.uniform(0.05, 0.5), 0.25 * roundness, 0.2 * reach)
        plan = self._posed(plan, np.multiply(pose, [4, 2.5, 1.5, 1.5]))
        hand = replace(
            _hand(random),
            beat=self._hand.beat * (1 + slow * random.lognormal(0, 0.5)),
            overlap=self._hand.overlap * np.exp(0.14 * rounding - 0.15 * slow),
            taper=random.uniform(0.008, 0.06 - 0.04 * slow),
            unsteadiness=0.12 + 0.1 * slow,
            tremor=Hand.tremor + slow * random.uniform(0.02, 0.09),
            care=slow * random.uniform(0.3, 1),
        )
        return perform(_with_lifts(plan, random, 0.05 * slow), hand, random)


def _hand(random: Generator) -> Hand:
    return Hand(
        beat=random.uniform(0.07, 0.12),
        overlap=random.uniform(0.33, 0.47),
        force=random.uniform(0.4, 0.7),
        accent=random.uniform(0.1, 0.35) * np.exp(1j * random.normal(-np.pi / 2, 0.7)),
        taper=random.uniform(0.03, 0.07),
    )


def _today(hand: Hand, random: Generator) -> Hand:
    beat, overlap, force = random.lognormal(0, [0.11, 0.05, 0.1])
    return replace(hand, beat=hand.beat * beat, overlap=hand.overlap * overlap, force=hand.force * force)


def _with_lifts(plan: Plan, random: Generator, share: float) -> Plan:
    """The pen is lifted at a share of the targets, for a look at the model, and put down nearly where it was."""
    order = np.repeat(np.arange(len(plan.targets)), 1 + (random.random(len(plan.targets)) < share))
    again = np.diff(order, prepend=-1) == 0
    miss = again * (random.normal(0, 0.2, len(order)) + 1j * random.normal(0, 0.2, len(order)))
    return Plan(plan.targets[order] + miss, plan.turns[order] * ~again, plan.down[order] & ~again)
