"""Swipes: one straight stroke that the user means.

A stroke is judged when it is over, because until then it may be the start of a wave or a circle.
Three more strokes look the same and are not meant: bringing a hand into view, dropping it out of
view, and taking it back after a swipe.

Places are complex numbers, x + yj in pixels of the user's own view. Lengths are in reaches: the
side of the hand's crop, or less for a hand so near that the frame leaves it little room.
"""

import math
from itertools import pairwise
from typing import NamedTuple

from handcue.core.interaction.observation import Observation
from handcue.core.interaction.spelling import can_spell
from handcue.core.pose import INDEX_TIP, MIDDLE_KNUCKLE, WRIST
from handcue.core.result import Direction, Event

LONGEST_REACH = 0.3  # as a share of the frame's longer side
# Where a stroke ends.
PROGRESS, TURN = 0.04, 0.1
SETTLED_MS, SETTLED_SPREAD = 160.0, 0.03  # a wave does not stay this still at its turns
REST_MS = 470.0  # until then, a stroke that stalls may go on
FOUND_AT_REST_MS = 130.0
LONGEST_STROKE_MS, LONGEST_LOSS_MS = 2500.0, 700.0
# What a swipe looks like. Speeds are in reaches a second.
FLAT_LENGTH, FLAT_SPEED = 0.5, 0.4  # an upright, flat hand going sideways
FLAT_SHARE = 0.3  # of its frames, since blur makes the fingers look bent
# Other swipes are measured in whole crop sides.
POINTING_LENGTH, POINTING_SPEED = 0.55, 0.6
RAISED_LENGTH = 0.7  # a flat hand going up or down, as it also does to make a gesture
THROWN_LENGTH, THROWN_SPEED = 0.4, 2.0  # a hand that opens as it flies sideways
# A stroke need not end first if it is too flat for a circle, and cannot begin a wave.
SURE_BEND, SURE_LENGTH, SURE_SLOW_LENGTH, SURE_SLOW_MS = 0.07, 1.6, 0.7, 700.0
AXIS_RATIO = 2.5  # how much further it goes along its axis than across it
MAX_BEND = 0.25  # how far it strays from a straight line, as a share of its length
LONGEST_STEP_SHARE = 0.72  # a stroke made in one frame is a cut in the video, or another hand
LONGEST_LOSS_SHARE, SET_OFF = 0.88, 0.08  # if the hand is lost on the way, some must still be seen
WIND_UP_SHARE = 0.5  # of the swipe that follows it at once
INSIDE_MARGIN = 0.35  # from the frame's edge, for a hand that is wholly in view
CROSSING_SHARE = 0.6  # of the frame's width; a hand that only comes in stops sooner
# A stroke back is a swipe only after this long, or if it goes this much further or faster.
RETURN_MS, RETURN_EXCESS = 3000.0, 1.6


class Sample(NamedTuple):
    time_ms: float
    place: complex
    is_pointing: bool  # the index finger is out, whatever the others do
    is_flat: bool
    is_active: bool
    is_pinching: bool
    is_upright: bool
    follows_loss: bool


class Stroke:
    """`wind_up_px` is the length of the stroke that led straight into this one."""

    def __init__(self, start: Sample, wind_up_px: float = 0.0) -> None:
        self.samples, self.wind_up_px = [start], wind_up_px
        self.end = start  # the last sample that made progress
        self.is_spent = self.has_settled = False

    @property
    def start(self) -> Sample:
        return self.samples[0]

    @property
    def way(self) -> complex:
        return self.end.place - self.start.place

    @property
    def moving(self) -> list[Sample]:
        return [each for each in self.samples if each.time_ms <= self.end.time_ms]

    @property
    def speed_px_s(self) -> float:
        """Over the middle of the way, as a stroke may begin and end with a crawl."""
        length_px, origin = abs(self.way), self.start.place
        gone = [(abs(each.place - origin) / length_px, each.time_ms) for each in self.moving]
        early, early_ms = [each for each in gone if each[0] <= 0.2][-1]
        late, late_ms = next(each for each in gone if each[0] >= 0.8 and each[1] > early_ms)
        return 1000 * (late - early) * length_px / (late_ms - early_ms)

    @property
    def bend(self) -> float:
        return max(abs(((each.place - self.start.place) / self.way).imag) for each in self.moving)

    def is_behind(self, sample: Sample) -> bool:
        return ((sample.place - self.start.place) * self.way.conjugate()).real < 0

    def before_drop(self) -> "Stroke | None":
        """A straight sweep to the side, if the hand was lowered at the end of it."""
        samples = self.moving
        while len(samples) > 1:
            step = samples[-1].place - samples[-2].place
            if abs(step.real) > max(step.imag, 0):
                break
            samples.pop()
        sweep = Stroke(self.start, self.wind_up_px)
        sweep.samples, sweep.end, sweep.is_spent = samples, samples[-1], self.is_spent
        drop_px = (self.end.place - sweep.end.place).imag
        is_sweep = sweep.direction in ("left", "right") and sweep.bend < SURE_BEND
        return sweep if is_sweep and 0 < drop_px < abs(sweep.way) else None

    def is_still(self, reach_px: float) -> bool:
        last = self.samples[-1]
        for each in reversed(self.samples):
            if abs(each.place - last.place) > SETTLED_SPREAD * reach_px:
                return False
            if last.time_ms - each.time_ms >= SETTLED_MS:
                break
        return True

    @property
    def direction(self) -> Direction | None:
        dx, dy = self.way.real, self.way.imag
        if abs(dx) > AXIS_RATIO * abs(dy):
            return "right" if dx > 0 else "left"
        if abs(dy) > AXIS_RATIO * abs(dx):
            return "down" if dy > 0 else "up"
        return None


class LastSwipe:
    """Shared by a stream's hands: one that is lost in a swipe may come back under a new id."""

    def __init__(self) -> None:
        self.stroke: Stroke | None = None  # until the hand has been taken back
        self.mover: SwipeDetector | None = None  # of the hand that was seen last


class SwipeDetector:
    """`unseen_ms` is how long the hand may have been in view before it was found."""

    def __init__(self, last_swipe: LastSwipe, unseen_ms: float) -> None:
        self._last_swipe = last_swipe
        self._unseen_ms: float | None = unseen_ms  # None once the hand has stopped or turned
        self._stroke: Stroke | None = None
        self._flick: Stroke | None = None  # a swipe, unless the hand turns a second time
        self._hand_id, self._frame_size, self._reach_px = 0, (0, 0), 1.0
        self._size_px = 1.0
        self._seen_ms = self._step_ms = math.inf
        self._is_spelling = False

    def update(self, seen: Observation) -> list[Event]:
        width, height, now_ms, *_ = seen.frame
        if self._stroke is None:
            self._take_over(seen)
        step_ms = now_ms - self._seen_ms
        sample = _sample(seen, follows_loss=step_ms > 1.5 * self._step_ms)
        self._hand_id, self._seen_ms, self._last_swipe.mover = seen.hand.id, now_ms, self
        self._step_ms = step_ms if step_ms > 0 else math.inf
        self._size_px = seen.size_px
        self._reach_px = min(seen.size_px, LONGEST_REACH * max(width, height))
        if self._stroke and (step_ms > LONGEST_LOSS_MS or (width, height) != self._frame_size):
            self._stroke, self._flick, self._unseen_ms = None, None, LONGEST_STROKE_MS
        self._frame_size, self._is_spelling = (width, height), can_spell(seen.hand.scores)
        if self._stroke is None:
            self._stroke = Stroke(sample)
            return []
        return self._raise(self._follow(self._stroke, sample))

    def lose(self) -> list[Event]:
        """The hand has gone in a blur or out of the frame's side, or the video has ended."""
        stroke = self._stroke
        if stroke is None:
            return []
        return self._raise(self._conclude(stroke))

    def _take_over(self, seen: Observation) -> None:
        """Goes on with the stroke of a hand that has just vanished at this height."""
        other = self._last_swipe.mover
        if not (other and other._stroke):
            return
        if not 0 < seen.frame.now_ms - other._seen_ms <= LONGEST_LOSS_MS:
            return
        jump = _sample(seen, follows_loss=True).place - other._stroke.samples[-1].place
        is_on_its_way = (jump * other._stroke.way.conjugate()).real > 0
        if is_on_its_way and abs(jump.imag) < other._reach_px / 2:
            self._stroke, self._flick, other._stroke = other._stroke, other._flick, None
            self._seen_ms, self._step_ms = other._seen_ms, 0.0
            self._frame_size, self._unseen_ms = other._frame_size, other._unseen_ms

    def _follow(self, stroke: Stroke, sample: Sample) -> Stroke | None:
        """Returns a stroke that has just turned out to be a swipe."""
        reach_px, length_px = self._reach_px, abs(stroke.way)
        gain_px = abs(sample.place - stroke.start.place) - length_px
        stroke.samples.append(sample)
        if gain_px > PROGRESS * reach_px:
            if not length_px and self._unseen_ms is None:  # it starts now, and not with the rest
                del stroke.samples[:-2]
            elif self._unseen_ms is not None and stroke.is_behind(sample):
                # It only drifted the other way first, which no hand does as it comes into view.
                del stroke.samples[: stroke.samples.index(stroke.end)]
                self._unseen_ms = None
            stroke.end, stroke.has_settled = sample, False
            elapsed_ms = sample.time_ms - stroke.start.time_ms
            stroke.is_spent |= elapsed_ms > LONGEST_STROKE_MS
            may_wave = elapsed_ms < SURE_SLOW_MS and (stroke.start.is_flat or sample.is_flat)
            needed = SURE_LENGTH if may_wave else SURE_SLOW_LENGTH
            is_long = not stroke.is_spent and abs(stroke.way) > needed * reach_px
            is_sure = is_long and stroke.bend < SURE_BEND and self._is_swipe(stroke)
            return self._conclude(stroke) if is_sure else None
        if gain_px < -TURN * reach_px:
            self._flick = stroke if not self._flick and self._is_swipe(stroke) else None
            onward = self._stroke = Stroke(stroke.end, 0.0 if stroke.has_settled else length_px)
            onward.samples = stroke.samples[stroke.samples.index(stroke.end) :]
            onward.end, self._unseen_ms = sample, None
            if stroke.has_settled:
                self._note_return(stroke.end)
            return None
        waited_ms = sample.time_ms - stroke.end.time_ms
        if not length_px and waited_ms >= FOUND_AT_REST_MS:
            self._stroke, self._unseen_ms = Stroke(sample), None
        if not length_px or waited_ms < SETTLED_MS:
            return None
        swipe = None
        if not stroke.has_settled and (waited_ms >= REST_MS or stroke.is_still(reach_px)):
            stroke.has_settled = True
            swipe = self._conclude(stroke)
        if waited_ms >= REST_MS:
            self._note_return(sample)
            self._stroke, self._unseen_ms = Stroke(sample), None
        return swipe

    def _conclude(self, stroke: Stroke) -> Stroke | None:
        flick, self._flick = self._flick, None
        if flick and abs(flick.way) > WIND_UP_SHARE * abs(stroke.way):
            # The hand is back already, so the next stroke starts here.
            self._stroke = Stroke(stroke.samples[-1])
            return flick
        for swipe in (stroke, stroke.before_drop()):
            if swipe and self._is_swipe(swipe):
                stroke.is_spent = True
                return swipe
        if stroke.wind_up_px:
            self._stroke = Stroke(stroke.samples[-1])
        return None

    def _is_swipe(self, stroke: Stroke) -> bool:
        length_px = abs(stroke.way)
        if stroke.is_spent or length_px < FLAT_LENGTH * self._reach_px or not stroke.direction:
            return False
        return (
            stroke.wind_up_px <= WIND_UP_SHARE * length_px
            and not self._is_cut(stroke)
            and stroke.bend <= MAX_BEND
            and self._has_swiping_hand(stroke)
            and not self._enters_or_drops(stroke)
            and not self._is_return(stroke)
            and not self._is_part_of_last(stroke)
        )

    def _is_cut(self, stroke: Stroke) -> bool:
        length_px = abs(stroke.way)
        longest_loss_px = max(LONGEST_LOSS_SHARE * length_px, length_px - SET_OFF * self._reach_px)
        return any(
            abs(after.place - before.place)
            > (longest_loss_px if after.follows_loss else LONGEST_STEP_SHARE * length_px)
            for before, after in pairwise(stroke.moving)
        )

    def _has_swiping_hand(self, stroke: Stroke) -> bool:
        start, end, samples = stroke.start, stroke.end, stroke.moving
        pointing, flat, active, pinching = (
            sum(column) / len(samples) for column in list(zip(*samples, strict=True))[2:6]
        )
        length, speed = abs(stroke.way) / self._size_px, stroke.speed_px_s / self._size_px
        is_sideways = stroke.direction in ("left", "right")
        if stroke.samples[-1].is_pinching or (pinching > 0.5 and speed < THROWN_SPEED):
            return False
        if is_sideways and flat >= FLAT_SHARE:
            is_quick_enough = stroke.speed_px_s >= FLAT_SPEED * self._reach_px
            # Seen edge-on, a flat hand can look idle.
            return is_quick_enough and (active >= 0.5 or stroke.bend < MAX_BEND / 2)
        if active < 0.5 or self._is_spelling:
            return False
        if is_sideways and speed >= THROWN_SPEED and pointing < 0.9:
            return length >= THROWN_LENGTH and (end.is_pointing or pointing >= 0.3)
        is_ready = start.is_pointing and start.is_upright and self._unseen_ms is None
        is_long = length >= (RAISED_LENGTH if flat >= FLAT_SHARE else POINTING_LENGTH)
        keeps_shape = pointing >= 0.5 and (is_sideways or end.is_pointing)
        return is_ready and is_long and keeps_shape and speed >= POINTING_SPEED

    def _enters_or_drops(self, stroke: Stroke) -> bool:
        (width, height), margin_px = self._frame_size, INSIDE_MARGIN * self._reach_px
        if self._unseen_ms is not None and abs(stroke.way.real) < CROSSING_SHARE * width:
            # Found on the move. Hands come in from below, and from wherever this one just was.
            back = self._unseen_ms / (stroke.end.time_ms - stroke.start.time_ms)
            origin = stroke.start.place - back * stroke.way
            x_px, y_px = origin.real, origin.imag
            if stroke.direction == "up" or min(x_px, width - x_px, y_px, height - y_px) < margin_px:
                return True
        low_end = max(stroke.start.place.imag, stroke.end.place.imag)
        return stroke.direction in ("up", "down") and height - low_end < margin_px

    def _is_return(self, stroke: Stroke) -> bool:
        last = self._last_swipe.stroke
        if last is None or (stroke.way / last.way).real > -abs((stroke.way / last.way).imag):
            return False
        pace = stroke.speed_px_s / last.speed_px_s
        if stroke.start.time_ms - last.end.time_ms >= RETURN_MS:
            return pace < 1 / RETURN_EXCESS
        return abs(stroke.way / last.way) < RETURN_EXCESS

    def _is_part_of_last(self, stroke: Stroke) -> bool:
        """It is the last swipe's follow-through, or the same movement in a second hand."""
        last = self._last_swipe.stroke
        if last is None or last.direction != stroke.direction:
            return False
        pause_ms = stroke.start.time_ms - last.end.time_ms
        goes_on = ((stroke.start.place - last.start.place) / last.way).real > 0.5
        return pause_ms < (LONGEST_LOSS_MS if goes_on else 0)

    def _note_return(self, rest: Sample) -> None:
        last = self._last_swipe.stroke
        if last and abs(rest.place - last.start.place) < abs(last.way) / 2:
            self._last_swipe.stroke = None

    def _raise(self, swipe: Stroke | None) -> list[Event]:
        if swipe is None:
            return []
        self._last_swipe.stroke = swipe
        return [Event("swipe", self._hand_id, direction=swipe.direction)]


def _sample(seen: Observation, *, follows_loss: bool) -> Sample:
    at, fingers = seen.hand.pose.landmarks_px.item, seen.hand.fingers
    tip, knuckle, wrist = (
        complex(seen.frame.width - at(point, 0), at(point, 1))
        for point in (INDEX_TIP, MIDDLE_KNUCKLE, WRIST)
    )
    is_pointing = not seen.is_fist and fingers["index"] != "bent"
    is_upright = (wrist - tip).imag > abs((wrist - tip).real)
    is_flat = is_pointing and is_upright and "bent" not in (fingers["middle"], fingers["ring"])
    # Halfway along the finger: a flick of the wrist moves it, and curling the finger hardly.
    place = (tip + knuckle) / 2
    return Sample(
        seen.frame.now_ms,
        place,
        is_pointing,
        is_flat,
        seen.is_active,
        seen.is_pinching,
        is_upright,
        follows_loss,
    )
