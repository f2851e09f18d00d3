"""Learning two-hand gestures from pictures of both hands."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from handcue.core.classification.angles import finger_angles, pair_angles, unit
from handcue.core.classification.classifier import NEGATIVE, PoseBatch
from handcue.core.classification.two_hands import hands_meet
from handcue.core.learning.trainer import TrainingConfig, train
from handcue.core.packs.inputs import FeatureKind
from handcue.core.packs.pairs import PairGesture, Pairs
from handcue.core.pose import FINGER_NAMES, MIDDLE_KNUCKLE, WRIST, Floats, HandPose

Pair = tuple[HandPose, HandPose]

# These are distances between postures. Bending one finger makes about 1.
SAME_SHAPE = 0.45
PLAINLY, STRAY_MARGIN = 0.7, 0.15
LEFT_REST = 0.5
MIN_MOVED_SHARE, MIN_REST_VOTE = 0.2, 0.1
MIN_OWN_SHARE = 0.3  # with fewer, two gestures really are alike
THUMB_WEIGHT = 2.0  # it bends half as far
MEETING_SHARE = 0.9
MEDOID_SAMPLE = 200
FEATURES: tuple[FeatureKind, ...] = ("flat", "paper")
AUGMENTATION = 2.0
BENDS = slice(len(FINGER_NAMES))  # of a posture


def learn_pairs(examples: Mapping[str, Sequence[Sequence[Pair]]], config: TrainingConfig) -> Pairs:
    """From each gesture's clips, which may start and end at rest. A photo is a clip of one pair.

    Gestures may share a shape, as the numbers 6 to 9 share an open hand.
    """
    shapes: list[Floats] = []
    poses: list[HandPose] = []
    numbers: list[int] = []  # of each pose's shape
    gestures: list[PairGesture] = []
    shown, resting = _apart_from_rest(examples)
    for name, pairs in _without_lookalikes(shown).items():
        swapped, typical = _roles(_pair_postures(pairs))
        columns = [_shape_number(shapes, posture) for posture in typical]
        if any({*columns} == {each.first, each.second} for each in gestures):
            # Two gestures must differ somewhere, so the half that is less alike gets its own shape.
            half = int(_distance(np.array(shapes)[columns], typical).argmax())
            columns[half] = len(shapes)
            shapes.append(typical[half])
        for pair, is_swapped in zip(pairs, swapped.tolist(), strict=True):
            poses += pair[::-1] if is_swapped else pair
            numbers += columns
        meeting = sum(hands_meet(*pair) for pair in pairs) / len(pairs)
        must_meet = columns[0] == columns[1] and meeting >= MEETING_SHARE
        gestures.append(PairGesture(name, columns[0], columns[1], must_meet))
    poses, numbers = _without_strays(poses, numbers, np.array(shapes))
    labels = [f"{number:04}" for number in numbers]
    if resting:
        gaps = _distance(_postures(resting)[:, None], np.array(shapes)).min(axis=1)
        poses += [resting[row] for row in np.flatnonzero(gaps > 2 * SAME_SHAPE)]
        labels += [NEGATIVE] * (len(poses) - len(labels))
    hands = PoseBatch.from_poses(poses)
    hands.latent = None
    # Hands at rest are real negatives, so fewer have to be made up.
    unknown_share = config.unknown_share / 3 if NEGATIVE in labels else config.unknown_share
    config = replace(config, unknown_share=unknown_share, augmentation=AUGMENTATION)
    # Angles tell which fingers are out on any hand, and points survive a wrong guess of depth.
    heads = (train(hands, labels, replace(config, features=each)).head for each in FEATURES)
    return Pairs(tuple(filter(None, heads)), tuple(gestures))


def _apart_from_rest(
    examples: Mapping[str, Sequence[Sequence[Pair]]],
) -> tuple[dict[str, list[Pair]], list[HandPose]]:
    """The pairs that show each gesture, and the hands at rest."""
    rest = _rest([clip for clips in examples.values() for clip in clips])
    shown, resting = {}, []
    for name, clips in examples.items():
        pairs = [pair for clip in clips for pair in clip]
        at_rest = _at_rest(_pair_postures(pairs)[:, :, BENDS], rest)
        resting += [pose for row in np.flatnonzero(at_rest) for pose in pairs[row]]
        shown[name] = [pairs[row] for row in np.flatnonzero(~at_rest)]
    return shown, resting


def _without_lookalikes(shown: dict[str, list[Pair]]) -> dict[str, list[Pair]]:
    """Drops the pairs that look like a gesture whose examples agree better.

    They are misread or mislabelled, and if they are many they would become the typical pair.
    """
    postures = {name: _pair_postures(pairs) for name, pairs in shown.items()}
    spreads = {name: _pair_distance(each, _medoid(each)).mean() for name, each in postures.items()}
    kept, typicals = dict(shown), list[Floats]()
    for name in sorted(shown, key=spreads.__getitem__):
        is_own = np.ones(len(shown[name]), bool)
        for typical in typicals:
            straight, crossed = (
                _distance(postures[name], each) for each in (typical, typical[::-1])
            )
            is_own &= np.minimum(straight.max(axis=1), crossed.max(axis=1)) > PLAINLY
        rows = np.flatnonzero(is_own | (is_own.mean() < MIN_OWN_SHARE))
        kept[name] = [shown[name][row] for row in rows]
        typicals.append(_roles(postures[name][rows])[1])
    return kept


def _without_strays(
    poses: list[HandPose], numbers: list[int], shapes: Floats
) -> tuple[list[HandPose], list[int]]:
    """Drops the hands that are plainly another of the shapes: misread, or on their way."""
    postures = _postures(poses)
    gaps = np.stack([_distance(postures, shape) for shape in shapes], axis=1)
    nearest, own = gaps.min(axis=1), gaps[np.arange(len(poses)), numbers]
    is_stray = (nearest < PLAINLY) & (own > nearest + STRAY_MARGIN)
    is_stray &= np.isin(numbers, np.array(numbers)[~is_stray])  # no shape may lose every hand
    kept = np.flatnonzero(~is_stray).tolist()
    return [poses[row] for row in kept], [numbers[row] for row in kept]


def _postures(poses: Sequence[HandPose]) -> Floats:
    """Each finger's bend, the gaps between the fingers, and how upright the hand is."""
    hands = PoseBatch.from_poses(poses).with_world()
    bends = finger_angles(hands.world_m) / 90
    bends[:, 0] *= THUMB_WEIGHT
    upright = unit(hands.landmarks_px[:, MIDDLE_KNUCKLE, :2] - hands.landmarks_px[:, WRIST, :2])
    return np.concatenate([bends, pair_angles(hands.world_m) / 90, upright[:, 1:] * 0.7], axis=1)


def _pair_postures(pairs: Sequence[Pair]) -> Floats:
    return _postures([pose for pair in pairs for pose in pair]).reshape(len(pairs), 2, -1)


def _distance(first: Floats, second: Floats) -> Floats:
    distance: Floats = np.abs(first - second).max(axis=-1)
    return distance


def _pair_distance(first: Floats, second: Floats) -> Floats:
    """Whichever hand makes which half."""
    straight, crossed = (_distance(first, each) for each in (second, second[..., ::-1, :]))
    distance: Floats = np.minimum(straight.mean(axis=-1), crossed.mean(axis=-1))
    return distance


def _medoid(pairs: Floats) -> Floats:
    some = pairs[:: 1 + len(pairs) // MEDOID_SAMPLE]
    medoid: Floats = some[_pair_distance(some[:, None], some).sum(axis=1).argmin()]
    return medoid


def _rest(clips: Sequence[Sequence[Pair]]) -> Floats | None:
    """The bends of the fingers with which clips start and end, if they then go elsewhere.

    All gestures vote, because many clips of any one may be cut so that they start in it.
    """
    bends = [_pair_postures(clip)[:, :, BENDS] for clip in clips if len(clip) > 2]
    if not bends:
        return None
    ends = np.concatenate([clip[[0, -1]] for clip in bends])
    ends = ends[:: 1 + len(ends) // MEDOID_SAMPLE]
    # A clip votes for a posture by how much more its ends show it than the whole clip does.
    is_near = [_pair_distance(clip[:, None], ends) <= LEFT_REST for clip in bends]
    votes = np.mean([each[[0, -1]].mean(axis=0) - each.mean(axis=0) for each in is_near], axis=0)
    return ends[votes.argmax()] if votes.max() >= MIN_REST_VOTE else None


def _at_rest(bends: Floats, rest: Floats | None) -> NDArray[np.bool_]:
    """None is at rest, unless the fingers also spend a good while elsewhere."""
    from_rest = np.zeros(len(bends)) if rest is None else _pair_distance(bends, rest)
    moved = from_rest > LEFT_REST
    if moved.mean() < MIN_MOVED_SHARE:
        return np.zeros_like(moved)
    return np.asarray(~moved | (from_rest < _pair_distance(bends, _medoid(bends[moved]))))


def _roles(pairs: Floats) -> tuple[NDArray[np.bool_], Floats]:
    """Which pairs have their halves the other way round, and the typical posture of each half."""
    typical = _medoid(pairs)
    for _ in range(3):
        straight, crossed = (((pairs - each) ** 2).sum((1, 2)) for each in (typical, typical[::-1]))
        swapped = crossed < straight
        typical = np.median(np.where(swapped[:, None, None], pairs[:, ::-1], pairs), axis=0)
    return swapped, typical


def _shape_number(shapes: list[Floats], posture: Floats) -> int:
    """Adds the shape, unless it is known."""
    gaps = [float(_distance(shape, posture)) for shape in shapes]
    if min(gaps, default=SAME_SHAPE) < SAME_SHAPE:
        return gaps.index(min(gaps))
    shapes.append(posture)
    return len(shapes) - 1
