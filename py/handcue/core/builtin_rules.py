"""The built-in gestures as rules. A user's own rules file reads the same way."""

from handcue.core.rule_terms import apart, hand, index, middle, pinky, ring, thumb

_last_three_bent = middle.bent & ring.bent & pinky.bent
_fingers_bent = index.bent & _last_three_bent
_fingers_straight = index.straight & middle.straight & ring.straight & pinky.straight
_two_fingers = index.straight & middle.straight & ring.bent & pinky.bent

OpenPalm = _fingers_straight & thumb.straight & hand.up
Victory = _two_fingers & apart(index, middle) & ~thumb.straight
ClosedFist = _fingers_bent & ~thumb.straight
PointingUp = index.straight & _last_three_bent & index.up
ThumbUp = _fingers_bent & thumb.straight & thumb.up
ThumbDown = _fingers_bent & thumb.straight & thumb.down
