"""A hand as an input device (on-device paper, section 4): its pointer, pinch and gestures."""

import math

from handcue.core.events import Cooldowns, GestureDebouncer
from handcue.core.options import Options
from handcue.core.pose import INDEX_KNUCKLE, INDEX_TIP, MIDDLE_KNUCKLE, THUMB_TIP, WRIST, HandPose
from handcue.core.result import EndReason, Event, Hand, Pointer
from handcue.core.swipes import SwipeDetector

PINCH_CLOSED, PINCH_OPEN = 0.3, 0.5
PINCH_HOLD_MS = 50.0


def pinch_gap(pose: HandPose) -> float:
    points = pose.landmarks_px.tolist()
    palm = math.dist(points[WRIST], points[MIDDLE_KNUCKLE])
    if math.dist(points[INDEX_TIP], points[WRIST]) < math.dist(
        points[INDEX_KNUCKLE], points[WRIST]
    ):
        return math.inf
    return math.dist(points[THUMB_TIP], points[INDEX_TIP]) / (palm + 1e-9)


class Interaction:
    """Everything that one tracked hand raises."""

    def __init__(self, hand_id: int, cooldowns: Cooldowns) -> None:
        self._hand_id = hand_id
        self._gestures = GestureDebouncer(hand_id, cooldowns)
        self._swipes = SwipeDetector()
        self._pointer = Pointer(0.0, 0.0, False)

    @property
    def pinching(self) -> bool:
        return self._pointer.pinching

    def update(
        self,
        hand: Hand,
        gesture: str | None,
        size_px: float,
        frame: tuple[int, int],
        now_ms: float,
        options: Options,
    ) -> list[Event]:
        width, height = frame
        active = hand.foreground and max(
            hand.box.width * width, hand.box.height * height
        ) >= options.min_hand_size * min(frame)
        if not active or (options.only is not None and gesture not in options.only):
            gesture = None
        events = self._gestures.update(gesture, now_ms, options)
        x_px, y_px, _ = hand.pose.landmarks_px[INDEX_TIP].tolist()
        x, y = min(max(1 - x_px / width, 0.0), 1.0), min(max(y_px / height, 0.0), 1.0)
        pinching = active and pinch_gap(hand.pose) < (PINCH_OPEN if self.pinching else PINCH_CLOSED)
        if pinching != self.pinching:
            events.append(
                Event("pinchstart", self._hand_id, x=x, y=y)
                if pinching
                else Event("pinchend", self._hand_id, reason="released", x=x, y=y)
            )
        self._pointer = Pointer(x, y, pinching)
        direction = self._swipes.update(width - x_px, y_px, size_px, now_ms)
        if active:
            hand.pointer = self._pointer
            if direction:
                events.append(Event("swipe", self._hand_id, direction=direction))
        return events

    def end(self, reason: EndReason, now_ms: float) -> list[Event]:
        events = self._gestures.end(reason, now_ms)
        x, y, pinching = self._pointer
        if pinching:
            self._pointer = Pointer(x, y, False)
            events.append(Event("pinchend", self._hand_id, reason=reason, x=x, y=y))
        return events

    def forget_motion(self) -> None:
        self._swipes = SwipeDetector()
