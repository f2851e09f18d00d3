"""Hands as an input device (on-device paper, section 4): what each raises, and what two do."""

import math
from collections import deque

from handcue.core.interaction.debounce import Cooldowns, GestureDebouncer
from handcue.core.interaction.intent import Talk, Wake
from handcue.core.interaction.observation import Frame, Observation
from handcue.core.interaction.pinch import OPEN_GAP, Pinch, pinch_gap
from handcue.core.interaction.pointer import Reading, SteadyPointer, within_area
from handcue.core.interaction.presses import Press, TwoHandPinch
from handcue.core.interaction.spelling import Signer, Speller, shows_hanging_letter
from handcue.core.interaction.swipes import LastSwipe, SwipeDetector
from handcue.core.motion.detector import MotionDetector
from handcue.core.pose import INDEX_KNUCKLE, INDEX_TIP, MIDDLE_KNUCKLE, PINKY_KNUCKLE, WRIST
from handcue.core.result import Box, EndReason, Event, Hand, Pointer

SURE_HAND_SCORE = 0.8  # landmarks that are more doubtful start nothing
MAX_OVERHANG = 0.3  # beyond the frame's edge, the networks make fingers up
MAX_START_SPEED = 1.2  # a faster hand is on its way somewhere, whatever its shape
SPEED_WINDOW_MS = 90.0
# In these the thumb lies against the index finger, or the networks lose one behind the other.
FIST_GESTURES = ("ClosedFist", "ThumbUp", "ThumbDown")
CLEARLY_FOREGROUND = 0.85  # a resting hand, too, may have its thumb on its index finger
# How long a gesture and a pinch must last in the midst of talk, and how much talk stops a swipe.
TALK_HOLD_MS, TALK_PINCH_MS, MAX_SWIPE_DOUBT = 1800.0, 1000.0, 0.3
LEAST_SENSITIVE_HOLD_MS = 600.0
NEARLY_IDLE_DOUBT = 0.25  # a hand that is only just foreground waits as if in this much talk
AFTER_MOTION_MS = 800.0  # until then, a stroke is the end of the motion and no swipe
PALM = (WRIST, INDEX_KNUCKLE, MIDDLE_KNUCKLE, PINKY_KNUCKLE)


class SharedInput:
    """What a stream's hands have in common."""

    def __init__(self) -> None:
        self.cooldowns = Cooldowns()
        self.last_swipe = LastSwipe()
        self.signer = Signer()
        self.talk = Talk()
        self.wake = Wake()
        self.motion_ms = -math.inf
        self.pinching: dict[int, Interaction] = {}  # by id, the first to pinch first
        self._two_hands = TwoHandPinch()

    def finish_frame(self, frame: Frame) -> list[Event]:
        """Call it once each hand has been updated."""
        self.talk.advance(frame.now_ms)
        if len(self.pinching) < 2:
            self._two_hands.forget()
            return []
        first, second, *_ = self.pinching.values()
        one, other = first.reading, second.reading
        assert one
        assert other
        if one.time_ms != other.time_ms:
            return []
        halfway = (first.place + second.place) / 2
        middle = within_area(halfway, frame.width, frame.height, frame.options.area)
        ids = first.hand_id, second.hand_id
        return first.signed(self._two_hands.update(ids, other.palm - one.palm, one.palm_px, middle))

    def forget_places(self) -> None:
        self._two_hands.forget()


class Interaction:
    """Everything that one tracked hand raises."""

    def __init__(self, hand_id: int, shared: SharedInput, unseen_ms: float) -> None:
        self.hand_id = hand_id
        self.reading: Reading | None = None
        self.is_deliberate = False  # it points, pinches or spells, in whatever direction
        self._shared = shared
        self._gestures = GestureDebouncer(hand_id, shared.cooldowns)
        self._wake_gesture = GestureDebouncer(hand_id, Cooldowns())
        self._swipes = SwipeDetector(shared.last_swipe, unseen_ms)
        self._takes_swipes = self._takes_letters = False
        self._motions = MotionDetector()
        self._speller = Speller(shared.signer)
        self._pinch = Pinch()
        self._press = Press(hand_id)
        self._pointer: SteadyPointer | None = None
        self._path: deque[tuple[float, complex]] = deque()
        self._frame_size = (0, 0)
        self._hand: Hand | None = None

    @property
    def place(self) -> complex:
        """Of the pointer, in pixels."""
        return self._pointer.place if self._pointer else 0j

    def update(
        self,
        hand: Hand,
        gesture: str | None,
        foreground: float,
        size_px: float,
        frame: Frame,
        *,
        is_paired: bool = False,
    ) -> list[Event]:
        """Also gives the hand its pointer and its hold. `foreground` is a probability."""
        width, height, now_ms, options, _ = frame
        self._hand, shared = hand, self._shared
        extent_px = max(hand.box.width * width, hand.box.height * height)
        active = hand.foreground and extent_px >= options.min_hand_size * min(width, height)
        is_fist = gesture in FIST_GESTURES
        is_sure = hand.score >= SURE_HAND_SCORE and _overhang(hand.box) < MAX_OVERHANG
        is_awake = shared.wake.is_awake(now_ms, options)
        points = hand.pose.landmarks_px.tolist()
        reading = self._read(points, frame)
        speed = self._speed(points, size_px, now_ms)
        if not self._pinch.closed:
            shared.talk.note(hand.id, speed, size_px, reading.palm, now_ms)
        caution, is_clear = 2 * (1 - options.sensitivity), foreground >= CLEARLY_FOREGROUND
        doubt = caution * shared.talk.level

        may_start = is_sure and speed < MAX_START_SPEED * (0.5 + options.sensitivity)
        # Both hands move on their way into a two-hand gesture, which is no sign of talk.
        hold_doubt = 0 if is_paired else max(doubt, 0 if is_clear else caution * NEARLY_IDLE_DOUBT)
        events = self._hold_gestures(hand, gesture, active, may_start, hold_doubt, frame)

        self._pinch.update(
            points,
            hand.pose.world_m.tolist(),
            now_ms,
            is_active=active,
            may_close=may_start and not is_fist,  # a thrown hand opens through a pinch
            needs_approach=not is_clear,
            least_hold_ms=0 if shared.pinching else TALK_PINCH_MS * doubt,
        )
        is_pinching = active and self._pinch.closed
        self.is_deliberate = is_pinching or (
            is_sure and (_is_pointing(hand) or shows_hanging_letter(hand))
        )
        events += self._point(hand, reading, active and is_awake, is_pinching, frame)

        seen = Observation(frame, hand, size_px, active, is_sure, is_fist, is_pinching)
        events += self._movements(seen, is_awake, doubt)
        if is_awake and (events or self._press.is_open or self._gestures.open):
            shared.wake.renew(now_ms)
        return self.signed(events)

    def end(self, reason: EndReason, now_ms: float) -> list[Event]:
        self._wake_gesture.end(reason, now_ms)
        self._shared.pinching.pop(self.hand_id, None)
        self._pinch, self._pointer, self.is_deliberate = Pinch(), None, False
        self._path.clear()
        swipes, letters = self._swipes.lose(), self._speller.lose(self.hand_id)
        ends = self._gestures.end(reason, now_ms) + self._press.end(reason)
        ends += swipes if self._takes_swipes else []
        return self.signed(ends + letters if self._takes_letters else ends)

    def signed(self, events: list[Event]) -> list[Event]:
        """With the hand's side, and the score of the gesture or else of the hand."""
        hand = self._hand
        if not (events and hand):
            return events
        return [
            event._replace(handedness=hand.handedness, score=round(_score(event, hand), 5))
            for event in events
        ]

    def _hold_gestures(
        self,
        hand: Hand,
        gesture: str | None,
        active: bool,
        may_start: bool,
        doubt: float,
        frame: Frame,
    ) -> list[Event]:
        now_ms, options, wake = frame.now_ms, frame.options, self._shared.wake
        least_ms = max(
            TALK_HOLD_MS * doubt, LEAST_SENSITIVE_HOLD_MS * (1 - 2 * options.sensitivity)
        )

        def hold(debouncer: GestureDebouncer, scores: dict[str, float]) -> list[Event]:
            counts = gesture in scores and (may_start or gesture == debouncer.open)
            events = debouncer.update(
                gesture if counts else None, now_ms, options, scores, least_ms
            )
            hand.hold = debouncer.hold or hand.hold
            return events

        listens = active and options.raises("gesture") and wake.is_awake(now_ms, options)
        scores = hand.scores if listens else {}
        if options.only is not None:
            scores = {name: scores[name] for name in options.only if name in scores}
        if (waking := options.wake_gesture) in hand.scores:
            scores = {name: score for name, score in scores.items() if name != waking}
            hold(self._wake_gesture, {waking: hand.scores[waking]} if active else {})
            if self._wake_gesture.open:
                wake.renew(now_ms)
        return hold(self._gestures, scores)

    def _point(
        self, hand: Hand, reading: Reading, is_shown: bool, is_pinching: bool, frame: Frame
    ) -> list[Event]:
        pinching, options = self._shared.pinching, frame.options
        pointer = self._pointer = self._pointer or SteadyPointer(reading)
        pointer.update(reading, is_pressed=is_pinching)
        place = within_area(pointer.place, frame.width, frame.height, options.area)
        if is_shown:
            hand.pointer = Pointer(*place, is_pinching)
        else:
            self._pointer = None
        raises = is_shown and options.raises("pinch")
        if raises and is_pinching:
            pinching[hand.id] = self
        else:
            pinching.pop(hand.id, None)
        # Fingers that curl from a pinch into a fist have not clicked.
        if not raises or (not is_pinching and reading.gap < OPEN_GAP):
            return self._press.end("released")
        return self._press.update(
            place,
            is_pinching=is_pinching,
            has_moved=pointer.is_dragging,
            is_shared=len(pinching) > 1,
        )

    def _movements(self, seen: Observation, is_awake: bool, doubt: float) -> list[Event]:
        now_ms, options, shared = seen.frame.now_ms, seen.frame.options, self._shared
        events = []
        raises_motions, raises_swipes = options.raises("motion"), options.raises("swipe")
        # A motion that raises no event still wakes the stream, and is still no swipe.
        if raises_motions or raises_swipes or options.wake_gesture:
            for motion in self._motions.update(seen):
                shared.motion_ms = now_ms
                if motion.name == options.wake_gesture:
                    shared.wake.renew(now_ms)
                elif raises_motions and (options.only is None or motion.name in options.only):
                    events.append(motion)
        is_meant = doubt < MAX_SWIPE_DOUBT and now_ms - shared.motion_ms > AFTER_MOTION_MS
        self._takes_swipes = raises_swipes and is_awake and is_meant
        if raises_swipes:
            swipes = self._swipes.update(seen)
            events += swipes if self._takes_swipes else []
        raises_letters = options.raises("letter")
        self._takes_letters = raises_letters and is_awake
        if raises_letters:
            events += self._speller.update(seen)
        return events if is_awake else []

    def _read(self, points: list[list[float]], frame: Frame) -> Reading:
        # The pose is un-mirrored, so the user's own view is its mirror image.
        tip = complex(frame.width - points[INDEX_TIP][0], points[INDEX_TIP][1])
        x_px, y_px, _ = map(sum, zip(*[points[index] for index in PALM], strict=True))
        palm = complex(frame.width - x_px / len(PALM), y_px / len(PALM))
        self.reading = Reading(frame.now_ms, tip, palm, *pinch_gap(points))
        (width, height), self._frame_size = self._frame_size, frame[:2]
        if (width, height) != self._frame_size:
            self._path.clear()
            if self._pointer:
                self._pointer.rescale(frame.width / width, frame.height / height, self.reading)
        return self.reading

    def _speed(self, points: list[list[float]], size_px: float, now_ms: float) -> float:
        """Of the palm over the last moments, in crop sizes a second."""
        path = self._path
        path.append((now_ms, complex(*points[MIDDLE_KNUCKLE][:2])))
        while len(path) > 2 and now_ms - path[1][0] >= SPEED_WINDOW_MS:
            path.popleft()
        elapsed_s = (now_ms - path[0][0]) / 1000
        return elapsed_s and abs(path[-1][1] - path[0][1]) / size_px / elapsed_s


def _score(event: Event, hand: Hand) -> float:
    if event.score is not None:
        return event.score
    return hand.scores.get(event.name or "", hand.score)


def _is_pointing(hand: Hand) -> bool:
    fingers = hand.fingers
    return fingers["index"] == "straight" and fingers["ring"] == fingers["pinky"] == "bent"


def _overhang(box: Box) -> float:
    """The largest share of the hand's width or height that lies beyond one edge of the frame."""
    x, y, width, height = box
    return max(
        max(-x, x + width - 1) / max(width, 1e-9), max(-y, y + height - 1) / max(height, 1e-9)
    )
