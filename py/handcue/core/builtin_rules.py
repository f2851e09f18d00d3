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

_thumb_folded = crossed(thumb, index) | ((thumb.angle > 68) & (spread(thumb, index) < 5))
_parted = together(index, middle) & (spread(middle, ring) > 7) & (spread(ring, pinky) < 14)
_wrist = 0

OpenPalm = _four_fingers & ~_thumb_folded & ~touching(thumb, index) & ~_parted
Victory = _two_fingers & apart(index, middle) & _thumb_in & ~thumb.straight
ClosedFist = (
    index.bent
    & _last_three_bent
    & (distance(thumb.tip, middle.joint) < 0.6)
    & (distance(index.tip, _wrist) < 1.15)
    # A resting hand faces the lens too, but droops.
    & (_upright | ((hand.from_camera < 40) & (hand.from_up < 90)))
)
PointingUp = (
    _one_finger
    & index.up
    & _thumb_in
    & (index.from_camera > 35)
    & (pinky.angle > 115)
    & (distance(ring.tip, pinky.tip) < 0.4)
)
ThumbUp = (
    _thumb_only
    & (pinky.angle > 115)
    & (distance(pinky.tip, _wrist) < 1.15)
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
) | (_two_fingers & apart(index, middle) & (_thumb_out | thumb.straight))
Four = _four_fingers & _thumb_folded
ILoveYou = _horns & _thumb_out & apart(thumb, index)
SignOfTheHorns = _horns & _thumb_in
Loser = _one_finger & index.up & _thumb_out & apart(thumb, index)
IndexPointingToCamera = _one_finger & (index.from_camera < 35)
VulcanSalute = _four_fingers & _parted

_index_middle_up = _two_fingers & together(index, middle) & index.up
IndexMiddlePointingUp = _index_middle_up & spread(thumb, index).between(-5, 25)
IndexMiddlePointingUpWithClosedThumb = _index_middle_up & (spread(thumb, index) < -5)
IndexMiddlePointingUpWithOpenThumb = _index_middle_up & apart(thumb, index)

FingerHeart = (
    index.angle.between(60, 135)
    & _last_three_bent
    & (distance(thumb.tip, index.joint) < 0.5)
    & (distance(thumb.tip, index.tip) < 0.55)
    & (distance(index.tip, _wrist) > 1.15)
    & (thumb.from_up < 70)
)
PinchedFingers = (
    index.angle.between(70, 125)
    & (ring.angle < 120)
    & (distance(middle.tip, _wrist) > 1.2)
    & (distance(thumb.tip, index.tip) < 0.7)
    & (distance(thumb.tip, middle.tip) < 0.8)
    & (distance(index.tip, middle.tip) < 0.3)
    & (middle.from_up < 65)
)
HandHeart = both_hands(
    index.angle.between(70, 135)
    & (index.from_up > 45)
    & (thumb.from_up > 65)
    & (distance(thumb.tip, index.tip) > 0.65)
    & _upright
)
