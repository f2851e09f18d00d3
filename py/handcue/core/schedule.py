"""Flow control (on-device paper, section 3): a steady clock, and when the detector runs."""

import math
from typing import Literal

USUAL_FRAME_MS = 1000 / 30
LONGEST_STEP_MS = 60_000.0
SHORTEST_STEP_MS = 0.1

# How long a new hand may wait to be picked up, the detector's own delay included.
PICKUP_MS = 300.0
SLOW_PICKUP_MS = 600.0
LONG_EMPTY_MS = 10_000.0
# A hand that was just lost is most likely still in view, so it is looked for at the top rate.
SHORTEST_INTERVAL_MS = 60.0
# So is something new that is nearly a hand. A restless scene must not keep that rate up.
HURRY_MS, HURRY_EVERY_MS = 300.0, 3000.0

# lost: a tracked hand just vanished. room: fewer hands than asked for are tracked.
# idle: every slot is taken, but one by a hand that would give way. none: nothing to look for.
Need = Literal["lost", "room", "idle", "none"]


class Clock:
    """Time that only moves forward, whatever the timestamps do."""

    def __init__(self) -> None:
        self.now_ms = 0.0
        self.frame_ms = USUAL_FRAME_MS
        self._timestamp_ms: float | None = None

    def peek(self, timestamp_ms: float) -> float:
        """The time of the next frame. One that repeats or goes back counts as a usual step."""
        if self._timestamp_ms is None or timestamp_ms <= self._timestamp_ms:
            return self.now_ms + self.frame_ms
        step_ms = timestamp_ms - self._timestamp_ms
        return self.now_ms + min(max(step_ms, SHORTEST_STEP_MS), LONGEST_STEP_MS)

    def advance(self, timestamp_ms: float) -> float:
        now_ms = self.peek(timestamp_ms)
        # A pause is not the frame rate.
        step_ms = min(now_ms - self.now_ms, 2 * self.frame_ms)
        self.frame_ms += (step_ms - self.frame_ms) / 4
        self.now_ms, self._timestamp_ms = now_ms, timestamp_ms
        return now_ms


class DetectorSchedule:
    """Searches as seldom as the pickup times allow."""

    def __init__(self) -> None:
        self._started_ms = -math.inf
        self._delay_ms = 0.0
        self._hurried_ms = -math.inf
        self.unseen_ms = 0.0  # how long a hand that the last search found may have been in view
        self._hand_seen_ms: float | None = None

    def is_due(self, need: Need, now_ms: float, frame_ms: float) -> bool:
        if self._hand_seen_ms is None:
            self._hand_seen_ms = now_ms
        if need == "none":
            return False
        waited_ms = now_ms - self._started_ms
        if waited_ms < SHORTEST_INTERVAL_MS:
            return False
        if need == "lost" or now_ms - self._hurried_ms < HURRY_MS:
            return True
        relaxed = need == "idle" or now_ms - self._hand_seen_ms > LONG_EMPTY_MS
        # Due when waiting for one more frame would break the promise.
        return waited_ms + frame_ms + self._delay_ms >= (SLOW_PICKUP_MS if relaxed else PICKUP_MS)

    def search_started(self, now_ms: float) -> None:
        self.unseen_ms = now_ms - self._started_ms if self._started_ms > -math.inf else 0.0
        self._started_ms = now_ms

    def search_applied(self, now_ms: float) -> None:
        self.unseen_ms += now_ms - self._started_ms
        # The cap keeps a slow device from making up for its delay by searching without rest.
        self._delay_ms = min(now_ms - self._started_ms, PICKUP_MS / 2)

    def hand_seen(self, now_ms: float) -> None:
        self._hand_seen_ms = now_ms

    def hurry(self, now_ms: float) -> None:
        if now_ms - self._hurried_ms >= HURRY_EVERY_MS:
            self._hurried_ms = now_ms

    def search_soon(self) -> None:
        self._started_ms = -math.inf
