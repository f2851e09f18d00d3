"""Whether the hands are addressing the camera at all.

People talk with both hands, and command with one while the other rests. So the longer two hands
have both been moving, the more it takes to raise an event.
"""

import math

from handcue.core.options import Options

MOVING_SPEED = 0.25  # in crop sizes a second
BOTH_MOVING_MS = 500.0  # two hands that move within this time of each other move together
MAX_SIZE_RATIO = 1.8  # of one person's hands
SAME_HAND = 0.3  # in crop sizes; nearer ones are one hand, found twice or under a new id
TALK_RISE_MS, TALK_FADE_MS = 400.0, 2000.0
LONGEST_STEP_MS = 200.0


class Talk:
    """`level` runs from 0 to 1."""

    def __init__(self) -> None:
        self.level = 0.0
        self._now_ms = 0.0
        self._moved: dict[int, tuple[float, float, complex]] = {}  # by hand: when, size and place

    def note(
        self, hand_id: int, speed: float, size_px: float, place: complex, now_ms: float
    ) -> None:
        if speed > MOVING_SPEED:
            self._moved[hand_id] = now_ms, size_px, place

    def advance(self, now_ms: float) -> None:
        elapsed_ms, self._now_ms = now_ms - self._now_ms, now_ms
        if not (self._moved or self.level):
            return
        moved = self._moved.items()
        self._moved = {key: last for key, last in moved if now_ms - last[0] < BOTH_MOVING_MS}
        if len(self._moved) > 1 and self._are_one_persons_two():
            self.level = min(self.level + min(elapsed_ms, LONGEST_STEP_MS) / TALK_RISE_MS, 1.0)
        else:
            self.level = max(self.level - elapsed_ms / TALK_FADE_MS, 0.0)

    def _are_one_persons_two(self) -> bool:
        by_size = sorted(self._moved.values(), key=lambda moved: moved[1])
        (_, smaller_px, one), (_, larger_px, other) = by_size[-2:]
        return larger_px < MAX_SIZE_RATIO * smaller_px and abs(one - other) > SAME_HAND * larger_px


class Wake:
    """With a wake gesture, a stream listens only for a while after that gesture or an event."""

    def __init__(self) -> None:
        self._used_ms = -math.inf

    def renew(self, now_ms: float) -> None:
        self._used_ms = now_ms

    def is_awake(self, now_ms: float, options: Options) -> bool:
        return options.wake_gesture is None or now_ms - self._used_ms <= options.wake_ms
