"""Fingerspelling: one event for each letter that the signer means.

A letter is a hold, during which the hand is still and one letter keeps some score. The shapes
between two letters are holds too, but short for this signer. Places are complex numbers, x + yj in
pixels with y down, and lengths are in hand sizes, the side of the hand's crop.
"""

import math
from collections import deque
from collections.abc import Container, Mapping
from typing import NamedTuple

from handcue.core.interaction.observation import Observation
from handcue.core.interaction.traced_letters import JTracer, ZTracer
from handcue.core.pose import FINGER_CHAINS, MIDDLE_KNUCKLE, PINKY_KNUCKLE
from handcue.core.result import Event, Hand

HELD_LETTERS = tuple("ABCDEFGHIKLMNOPQRSTUVWXY")
HELD_SCORE = 0.15  # a hold outlasts a flicker between letters that look alike
# A letter is typed once it has been held for a share of the signer's usual hold.
PACE_SHARE, MIN_HOLD_MS, MAX_HOLD_MS = 0.4, 90.0, 900.0
FIRST_HOLD_MS = 700.0  # while the pace is unknown
# A shorter hold counts if its letter is clear, and its shape plainly unlike its neighbours'.
SHORT_HOLD_SHARE, CLEAR_SCORE = 0.45, 0.6
# A hand goes on settling during a hold, so older scores fade, and a letter in doubt waits longer.
VOTE_FADE_MS, DOUBT_PATIENCE = 500.0, 2.0
FISTS = "AST"  # before the first letter, a short one is the hand at rest
HANGING_LETTERS = ("M", "N")  # also signed with the fingers down, which looks idle
TRACE_STARTS, TRACE_PATIENCE = "ID", 1.5  # these wait longer, as J or Z may follow
AFTER_TRACE_MS = 600.0  # the hand comes to rest in the shape that drew the letter
STILL_SPEED_PER_MS, SPEED_WINDOW_MS = 1.0 / 1000, 60.0
NEW_SHAPE = 0.2  # how far a fingertip moves between plainly different letters
RELEASE, SLIDE, LONGEST_SLIDE_MS = 0.12, 0.3, 700.0  # the two ways to double a letter
RELEASE_SHARE = 0.18  # of the time that a letter needs; a shorter release is a slip of the tracking
LONGEST_STEP_MS, NEW_WORD_MS = 150.0, 600.0
TAKEOVER_HEIGHT = 0.5
_POINTS = [*FINGER_CHAINS[:, -1].tolist(), MIDDLE_KNUCKLE, PINKY_KNUCKLE]


def can_spell(gestures: Container[str]) -> bool:
    return all(letter in gestures for letter in HELD_LETTERS)


def shows_hanging_letter(hand: Hand) -> bool:
    gesture = hand.gesture
    return bool(gesture and gesture.name in HANGING_LETTERS and gesture.score >= CLEAR_SCORE)


class Signer:
    """Shared by a stream's hands: the highest one spells, at a pace that outlasts it."""

    def __init__(self) -> None:
        self.hold_ms = FIRST_HOLD_MS  # what a letter needs
        self._hand_id: int | None = None
        self._y_px = self._seen_ms = 0.0

    def spells_with(self, seen: Observation, y_px: float) -> bool:
        now_ms = seen.frame.now_ms
        is_free = self._hand_id is None or now_ms - self._seen_ms > NEW_WORD_MS
        is_higher = y_px < self._y_px - TAKEOVER_HEIGHT * seen.size_px
        if seen.hand.id == self._hand_id or is_higher or (is_free and seen.is_active):
            self._hand_id, self._y_px, self._seen_ms = seen.hand.id, y_px, now_ms
        return seen.hand.id == self._hand_id

    def note_hold(self, held_ms: float, weight: float = 0.5) -> None:
        wanted_ms = min(max(PACE_SHARE * held_ms, MIN_HOLD_MS), MAX_HOLD_MS)
        self.hold_ms += weight * (wanted_ms - self.hold_ms)


class Shape(NamedTuple):
    time_ms: float
    size_px: float
    knuckle: complex
    tips: list[complex]  # from the knuckle, thumb first
    is_pinky_lying: bool

    def change_from(self, other: "Shape") -> float:
        return max(abs(a - b) for a, b in zip(self.tips, other.tips, strict=True)) / self.size_px


class Hold:
    def __init__(self, letter: str, shape: Shape) -> None:
        self.letter, self.shape = letter, shape  # the latest shape
        self.held_ms = 0.0
        self.is_typed = self.is_slide = False
        self._away_ms = 0.0  # in another shape, since the hand last held this letter
        self._weight = 0.0
        self._votes = dict.fromkeys(HELD_LETTERS, 0.0)

    def extend(self, shape: Shape, scores: Mapping[str, float], step_ms: float) -> None:
        self.shape, self._away_ms = shape, 0.0
        self.held_ms += step_ms
        if not self.is_typed:
            kept = math.exp(-step_ms / VOTE_FADE_MS)
            self._weight = kept * self._weight + 1
            self._votes = {name: kept * vote + scores[name] for name, vote in self._votes.items()}
            self.letter = max(self._votes, key=self._votes.__getitem__)

    def note_away(self, shape: Shape, step_ms: float) -> None:
        self._away_ms += step_ms * (shape.change_from(self.shape) > RELEASE)

    def is_released(self, needed_ms: float) -> bool:
        return self._away_ms >= RELEASE_SHARE * needed_ms

    def mean_score(self, letter: str) -> float:
        return self._votes[letter] / max(self._weight, 1)

    @property
    def is_clear(self) -> bool:
        return self.mean_score(self.letter) >= CLEAR_SCORE

    def stands_beside(self, other: "Hold", usual_ms: float) -> bool:
        """Whether this short hold is a letter of its own, and not the way to or from the other."""
        is_long_enough = self.held_ms >= SHORT_HOLD_SHARE * usual_ms
        is_another = self.letter != other.letter and self.differs_from(other)
        return is_long_enough and self.is_clear and is_another

    def may_still_be(self, typed: "Hold", needed_ms: float) -> bool:
        """Whether the hand has stayed as it was, and only the pack has changed its mind."""
        if typed.letter == self.letter:
            return not (self.is_slide or typed.is_released(needed_ms))
        is_in_doubt = not self.is_clear and self.mean_score(typed.letter) >= HELD_SCORE
        return is_in_doubt and not self.differs_from(typed)

    def differs_from(self, other: "Hold | None") -> bool:
        return other is None or self.shape.change_from(other.shape) > NEW_SHAPE


class Speller:
    def __init__(self, signer: Signer | None = None) -> None:
        self._signer = signer or Signer()
        self._frame_size = (0, 0)
        self._recent: deque[Shape] = deque()
        self._start_word()

    def update(self, seen: Observation) -> list[Event]:
        hand, (width, height, now_ms, *_) = seen.hand, seen.frame
        if not can_spell(hand.scores):
            return []
        at = hand.pose.landmarks_px.item
        *tips, knuckle, pinky_knuckle = (complex(at(point, 0), at(point, 1)) for point in _POINTS)
        if not self._signer.spells_with(seen, knuckle.imag):
            return []
        recent = self._recent
        if recent and now_ms - recent[-1].time_ms > NEW_WORD_MS:
            self._start_word()
        if (width, height) != self._frame_size:
            self._frame_size = (width, height)
            self._forget_places()
        step_ms = min(now_ms - recent[-1].time_ms, LONGEST_STEP_MS) if recent else 0.0
        pinky = tips[4] - pinky_knuckle
        offsets = [tip - knuckle for tip in tips]
        shape = Shape(now_ms, seen.size_px, knuckle, offsets, abs(pinky.real) > -pinky.imag)
        is_still = self._is_still(shape) and seen.is_active and seen.is_sure
        letters = self._trace(seen, tips[1], tips[4], is_still=is_still)
        if not letters:
            letters = self._follow(seen, shape, step_ms, is_still=is_still)
        return [Event("letter", hand.id, letter) for letter in letters]

    def lose(self, hand_id: int) -> list[Event]:
        """The hand has gone, so a letter that was still in doubt waits no longer."""
        hold = self._hold
        letters = self._type_with_short(hold) if hold and self._is_due(hold) else ""
        return [Event("letter", hand_id, letter) for letter in letters]

    def _start_word(self) -> None:
        self._hold: Hold | None = None
        self._typed: Hold | None = None  # the last letter
        self._short: Hold | None = None  # ended too soon to tell if it was meant
        self._ended: Hold | None = None  # the latest since the last letter, however short
        self._traced_ms = -AFTER_TRACE_MS
        self._forget_places()

    def _forget_places(self) -> None:
        self._recent.clear()
        self._j, self._z = JTracer(), ZTracer()

    def _is_still(self, shape: Shape) -> bool:
        recent = self._recent
        recent.append(shape)
        while len(recent) > 2 and shape.time_ms - recent[1].time_ms >= SPEED_WINDOW_MS:
            recent.popleft()
        before = recent[0]
        moved = max(shape.change_from(before), abs(shape.knuckle - before.knuckle) / shape.size_px)
        return moved <= STILL_SPEED_PER_MS * (shape.time_ms - before.time_ms)

    def _trace(self, seen: Observation, index: complex, pinky: complex, *, is_still: bool) -> str:
        hand, now_ms, size_px = seen.hand, seen.frame.now_ms, seen.size_px
        _, index_out, middle_out, ring_out, pinky_out = (
            state != "bent" for state in hand.fingers.values()
        )
        is_j_shape = pinky_out and not (index_out or middle_out or ring_out)
        is_z_shape = index_out and not (ring_out or pinky_out) and seen.is_active
        if self._j.completes(pinky, now_ms, size_px, is_shown=is_j_shape):
            letter = "J"
        elif self._z.completes(index, now_ms, size_px, is_shown=is_z_shape):
            letter = "Z"
        else:
            if is_still and is_j_shape:
                self._j.start(pinky, now_ms)
            if not (is_j_shape or is_z_shape) and is_still:
                self._traced_ms = -AFTER_TRACE_MS
            return ""
        self._hold = self._short = self._ended = self._typed = None
        self._traced_ms = now_ms
        return letter

    def _follow(self, seen: Observation, shape: Shape, step_ms: float, *, is_still: bool) -> str:
        hand, letters = seen.hand, ""
        shown = hand.gesture.name if hand.gesture else None
        if not is_still and self._hold and self._hold.letter == shown and not self._hold.is_typed:
            return ""  # a jolt only pauses a hold
        if self._hold and not (is_still and hand.scores[self._hold.letter] >= HELD_SCORE):
            letters = self._end(self._hold)
            self._hold = None
        typed = self._typed
        if typed and typed is not self._hold and hand.scores[typed.letter] < HELD_SCORE:
            typed.note_away(shape, step_ms)
        if not self._hold and is_still and shown and shown in HELD_LETTERS:
            self._hold = self._begin(shown, shape)
        if not (hold := self._hold):
            return letters
        hold.extend(shape, hand.scores, step_ms)
        is_due = self._is_due(hold, 1 if hold.is_clear else DOUBT_PATIENCE)
        return letters + self._type_with_short(hold) if is_due and hold.letter == shown else letters

    def _is_due(self, hold: Hold, patience: float = 1) -> bool:
        patience = max(patience, TRACE_PATIENCE if hold.letter in TRACE_STARTS else 1)
        typed, needed_ms = self._typed, self._signer.hold_ms
        if hold.is_typed or hold.held_ms < patience * needed_ms:
            return False
        return not (typed and hold.may_still_be(typed, needed_ms))

    def _type_with_short(self, hold: Hold) -> str:
        short = self._short
        is_rest = short and self._typed is None and short.letter in FISTS
        if short and not is_rest and short.stands_beside(hold, self._signer.hold_ms):
            return self._type(short) + self._type(hold)
        return self._type(hold)

    def _begin(self, letter: str, shape: Shape) -> Hold:
        """A letter that was only interrupted goes on."""
        for earlier in (self._ended, self._short):
            if earlier and earlier.mean_score(letter) >= HELD_SCORE:
                self._short = None if earlier is self._short else self._short
                return earlier
        hold, typed = Hold(letter, shape), self._typed
        if shape.time_ms - self._traced_ms < AFTER_TRACE_MS:
            self._type(hold)
        elif typed and typed.letter == letter and not typed.is_released(self._signer.hold_ms):
            slide = (shape.knuckle - typed.shape.knuckle) / shape.size_px
            hold.is_slide = (
                not typed.is_slide
                and abs(slide.real) > max(SLIDE, 2 * abs(slide.imag))
                and shape.time_ms - typed.shape.time_ms < LONGEST_SLIDE_MS
            )
            if not hold.is_slide:
                self._short = None
                return typed
        return hold

    def _end(self, hold: Hold) -> str:
        if self._is_due(hold):
            return self._type_with_short(hold)
        self._ended = None if hold.is_typed else hold
        if hold.is_typed or hold.held_ms < MIN_HOLD_MS:
            return ""
        short = self._short
        if (
            short
            and short.stands_beside(hold, hold.held_ms)
            and hold.stands_beside(short, short.held_ms)
        ):
            # Two short holds in a row are no passing shapes: the signer is quicker than thought.
            letters = self._type(short) + self._type(hold)
            self._signer.note_hold(max(short.held_ms, hold.held_ms), weight=1)
            return letters
        is_double = self._typed and self._typed.letter == hold.letter
        if (is_double or hold.differs_from(self._typed)) and not (
            short and short.held_ms > hold.held_ms
        ):
            self._short = hold
        return ""

    def _type(self, hold: Hold) -> str:
        if self._typed:
            self._signer.note_hold(self._typed.held_ms)
        hold.is_typed, self._typed = True, hold
        self._short = self._ended = None
        # A little finger that lies more than it stands is how charts show the end of a J.
        return "J" if hold.letter == "I" and hold.shape.is_pinky_lying else hold.letter
