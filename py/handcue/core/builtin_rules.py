"""The built-in gestures as rules. A user's own rules file reads the same way."""

from handcue.core.rule_terms import (
    apart,
    both_hands,
    crossed,
    distance,
    hand,
    index,
    middle,
    pinky,
    ring,
    spread,
    thumb,
    together,
    touching,
)

_upright = hand.from_up < 60
_last_three_bent = middle.bent & ring.bent & pinky.bent
_one_finger = index.straight & _last_three_bent
_two_fingers = index.straight & middle.straight & ring.bent & pinky.bent & _upright
_four_fingers = index.straight & middle.straight & ring.straight & pinky.straight & _upright
_horns = index.straight & middle.bent & ring.bent & pinky.straight & _upright

# A thumb's angle changes little as it folds, so these go by where its tip is.
_thumb_reach = distance(thumb.tip, pinky.knuckle)
_thumb_out = _thumb_reach > 1.0
_thumb_in = _thumb_reach < 1.0
_thumb_raised = (thumb.angle < 75) & (distance(thumb.tip, middle.joint) > 0.6)
_thumb_only = _thumb_raised & ~index.straight & _last_three_bent

OpenPalm = (
    _four_fingers
    & ~crossed(thumb, index)
    & ~touching(thumb, index)
    & ((spread(index, middle) > 2) | (spread(middle, ring) < 13))
)
Victory = _two_fingers & apart(index, middle) & ~thumb.straight
ClosedFist = index.bent & _last_three_bent & (distance(thumb.tip, middle.joint) < 0.6) & _upright
PointingUp = _one_finger & index.up & _thumb_in & (index.from_camera > 35)
ThumbUp = (
    _thumb_only
    & (pinky.angle > 115)
    # On an upright fist, a slanting thumb points sideways.
    & ((thumb.from_up < 30) | ((thumb.from_up < 65) & (hand.from_up > 35)))
)
ThumbDown = _thumb_only & (thumb.from_down < 70)

OK = (
    (distance(thumb.tip, index.tip) < 0.7)
    & ~index.straight
    & ~middle.bent
    & ring.straight
    & pinky.straight
    & (distance(index.tip, middle.tip) > 0.5)
    & _upright
)
CallMe = _thumb_raised & ~index.straight & middle.bent & ring.bent & ~pinky.bent
Three = (
    index.straight & middle.straight & ring.straight & ~pinky.straight & thumb.bent & _upright
) | (_two_fingers & apart(index, middle) & thumb.straight)
Four = _four_fingers & crossed(thumb, index)
ILoveYou = _horns & _thumb_out & apart(thumb, index)
SignOfTheHorns = _horns & _thumb_in
Loser = _one_finger & index.up & _thumb_out & apart(thumb, index)
IndexPointingToCamera = _one_finger & (index.from_camera < 35)
VulcanSalute = (
    _four_fingers & together(index, middle) & (spread(middle, ring) > 10) & together(ring, pinky)
)

_index_middle_up = _two_fingers & together(index, middle) & index.up
IndexMiddlePointingUp = _index_middle_up & spread(thumb, index).between(-5, 25)
IndexMiddlePointingUpWithClosedThumb = _index_middle_up & (spread(thumb, index) < -5)
IndexMiddlePointingUpWithOpenThumb = _index_middle_up & apart(thumb, index)

FingerHeart = (
    index.angle.between(70, 125)
    & _last_three_bent
    & (distance(thumb.tip, index.joint) < 0.45)
    & (index.from_up < 75)
    & thumb.up
)
PinchedFingers = (
    (index.angle < 110)
    & (middle.angle < 110)
    & (ring.angle < 120)
    & (distance(thumb.tip, index.tip) < 0.55)
    & (distance(thumb.tip, middle.tip) < 0.65)
    & (distance(index.tip, middle.tip) < 0.35)
    & (middle.from_up < 65)
)
HandHeart = both_hands(
    index.angle.between(70, 135)
    & (index.from_up > 45)
    & (thumb.from_up > 65)
    & (distance(thumb.tip, index.tip) > 0.65)
    & _upright
)
