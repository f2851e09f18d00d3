"""The letters as people sign them, who stray from the chart in `shapes.LETTERS`."""

from numpy.random import Generator

from handcue_training.synthetic.poses import hand_in_shape
from handcue_training.synthetic.rig import RigPose
from handcue_training.synthetic.shapes import (
    AJAR,
    CLAW,
    DOWN,
    DRAPED,
    FIST,
    FOLDED,
    HALF_RAISED,
    LETTERS,
    ON_INDEX_SIDE,
    ON_PINKY,
    OVER_INDEX,
    OVER_RING,
    PARALLEL,
    SIGNED,
    TOGETHER,
    UP,
    Finger,
    Shape,
    Thumb,
    View,
)

VARIATION = 1.2
# A signer's palm is often turned towards their other side.
TURNED = (*SIGNED, View(spin=(-65, 45), pitch=(-15, 35), lean=(-22, 22)))
SIDEWAYS = (
    View(-90, (-215, -125), (-30, 30), (-35, 15)),
    View(-50, (-200, -130), (-20, 20), (-15, 15)),
    View(spin=(-75, -10), pitch=(-10, 30), lean=(50, 95)),
)
LEVEL = (
    View(spin=(-130, -50), pitch=(-25, 25), lean=(65, 125)),
    View(spin=(-60, 0), pitch=(20, 60), lean=(70, 115)),
)
DIPPED = (*LEVEL[:1], View(spin=(-60, 10), pitch=(70, 130), lean=(-10, 40)))
# The back of the hand faces the camera and the fingers hang, from the wrist or from the knuckles.
HANGING = (View(spin=(-25, 25), pitch=(125, 185), lean=(-18, 18)),)
KNUCKLES_FIRST = (View(spin=(-25, 25), pitch=(55, 110), lean=(-18, 18)),)

SLACK = Finger((0, 30), (0, 15))
SQUARE = Finger((60, 85), (0, 25), 0.4)
REACHING = Finger((35, 85), (0, 30), 0.4)
TIGHT_CLAW = Finger((20, 50), (98, 112), 0.7)
OVER_THUMB = Finger((40, 65), (55, 90), 0.4)
OVER_MIDDLE = Thumb(11, (-6, -4, -15), 5, 20)
AT_MIDDLE_JOINT = Thumb(10, (15, 4, -4), 5)
AT_MIDDLE_TIP = Thumb(11, (10, 6, 0), 6, 15)
UNDER_TIPS = (Thumb(16, (6, 14, -2), 4, 25), Thumb(12, (0, 15, -2), 4, 25))

OTHER_SHAPES: dict[str, tuple[Shape, ...]] = {
    "A": (Shape((FOLDED,) * 4, TOGETHER, (ON_INDEX_SIDE, HALF_RAISED), TURNED),),
    "E": tuple(Shape((each,) * 4, TOGETHER, UNDER_TIPS, TURNED) for each in (CLAW, TIGHT_CLAW)),
    "G": (
        Shape(
            (Finger((0, 60), (0, 12)), FIST, FIST, FIST),
            TOGETHER,
            (Thumb(10, (22, -8, 0)), ON_INDEX_SIDE, OVER_INDEX),
            SIDEWAYS,
        ),
    ),
    "H": (Shape((SLACK, SLACK, DOWN, DOWN), TOGETHER, (OVER_RING,), SIDEWAYS),),
    "K": (
        Shape(
            (UP, Finger((30, 75), (0, 15)), DOWN, DOWN),
            (6, -4, 0, 2),
            (AT_MIDDLE_JOINT,),
            (View(spin=(-85, 60), pitch=(-10, 25), lean=(-30, 25)),),
        ),
    ),
    "M": (
        Shape((SLACK, SLACK, SLACK, DOWN), TOGETHER, (ON_PINKY, OVER_RING), HANGING),
        Shape((SQUARE, SQUARE, SQUARE, FIST), TOGETHER, (ON_PINKY,), KNUCKLES_FIRST),
        Shape((OVER_THUMB, OVER_THUMB, OVER_THUMB, FIST), TOGETHER, LETTERS["M"][0].thumbs, TURNED),
    ),
    "N": (
        Shape((SLACK, SLACK, DOWN, DOWN), TOGETHER, (OVER_RING,), HANGING),
        Shape((SQUARE, SQUARE, FIST, FIST), TOGETHER, (OVER_RING,), KNUCKLES_FIRST),
        Shape((OVER_THUMB, OVER_THUMB, FIST, FIST), TOGETHER, LETTERS["N"][0].thumbs, TURNED),
    ),
    "P": (
        Shape((UP, REACHING, DOWN, DOWN), PARALLEL, (AT_MIDDLE_JOINT, AT_MIDDLE_TIP), LEVEL),
        Shape((SLACK, Finger((60, 85), (20, 60)), FIST, FIST), PARALLEL, (AT_MIDDLE_TIP,), LEVEL),
    ),
    "Q": (Shape((REACHING, FIST, FIST, FIST), TOGETHER, (Thumb(8, (8, 38, 0), 8), AJAR), DIPPED),),
    "S": (Shape((FIST,) * 4, TOGETHER, (OVER_INDEX, OVER_MIDDLE), TURNED),),
    "T": (Shape((DRAPED, DOWN, DOWN, DOWN), (7, -2, 0, 4), LETTERS["T"][0].thumbs, TURNED),),
}


def _turned(shape: Shape) -> Shape:
    return shape._replace(views=(*shape.views, *TURNED[1:])) if SIGNED[0] in shape.views else shape


LETTER_VARIANTS = {
    letter: (*map(_turned, shapes), *OTHER_SHAPES.get(letter, ()))
    for letter, shapes in LETTERS.items()
}


def signed_letter(letter: str, rng: Generator) -> RigPose:
    variants = LETTER_VARIANTS[letter]
    return hand_in_shape(variants[rng.integers(len(variants))], rng, VARIATION)
