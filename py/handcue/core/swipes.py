"""Swipes: one quick, straight stroke of the fingertip."""

import math

from handcue.core.result import Direction


class SwipeDetector:
    def __init__(self) -> None:
        self._path: list[tuple[float, float, float]] = []

    def update(self, x: float, y: float, size: float, now_ms: float) -> Direction | None:
        self._path = [point for point in self._path if now_ms - point[0] < 400]
        self._path.append((now_ms, x, y))
        dx, dy = x - self._path[0][1], y - self._path[0][2]
        if math.hypot(dx, dy) < size:
            return None
        self._path.clear()
        if abs(dx) > abs(dy):
            return "right" if dx > 0 else "left"
        return "down" if dy > 0 else "up"
