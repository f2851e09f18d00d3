"""Labels that a classifier which never saw the sample, its subject or its clip disagrees with."""

from typing import NamedTuple

import numpy as np

from handcue.core.dice import Dice
from handcue.core.perceptron import (
    AdamW,
    Layer,
    activations,
    focal_loss_and_gradients,
    initial_layers,
    softmax,
)
from handcue.core.pose import Floats
from handcue.datasets.table import Indices, Mask

FOLDS = 5
HIDDEN = 96
BATCH_SIZE = 128
LEARNING_RATE = 4e-3
# A short fit on noisy inputs learns what a class has in common, and not its wrong labels.
EPOCHS, MIN_STEPS, MAX_STEPS = 20, 120, 2500
INPUT_NOISE = 0.4
WEIGHT_DECAY = 0.1
MIN_EXAMPLES = 3  # of a class in the other folds, for a verdict on it
SCORING_BATCH = 4096


class Verdicts(NamedTuple):
    """One entry a sample. A sample whose class the other folds lack is taken at its word."""

    belief: Floats  # the probability of its own label
    guess: Indices  # the likeliest class
    confidence: Floats  # the probability of that


def can_be_judged(classes: Indices, folds: Indices) -> Mask:
    counts = np.zeros((folds.max() + 1, classes.max() + 1), int)
    np.add.at(counts, (folds, classes), 1)
    known = counts.sum(axis=0) - counts >= MIN_EXAMPLES
    judged: Mask = known[folds, classes] & (known.sum(axis=1) > 1)[folds]
    return judged


def cross_validate(vectors: Floats, classes: Indices, folds: Indices) -> Verdicts:
    verdicts = Verdicts(np.ones(len(classes)), classes.copy(), np.ones(len(classes)))
    class_count = int(classes.max()) + 1
    inputs = vectors - vectors.mean(axis=0)
    inputs /= np.maximum(vectors.std(axis=0), 0.1)
    rng = np.random.default_rng(0)
    is_judged = can_be_judged(classes, folds)
    for fold in np.unique(folds[is_judged]):
        layers = _fit(inputs, classes, np.flatnonzero(folds != fold), class_count, rng)
        judged = np.flatnonzero((folds == fold) & is_judged)
        for start in range(0, len(judged), SCORING_BATCH):
            rows = judged[start : start + SCORING_BATCH]
            probabilities = softmax(activations(layers, inputs[rows])[-1])
            verdicts.belief[rows] = probabilities[np.arange(len(rows)), classes[rows]]
            verdicts.guess[rows] = probabilities.argmax(axis=1)
            verdicts.confidence[rows] = probabilities.max(axis=1)
    return verdicts


def _fit(
    inputs: Floats, classes: Indices, rows: Indices, class_count: int, rng: np.random.Generator
) -> list[Layer]:
    steps = int(np.clip(EPOCHS * len(rows) / BATCH_SIZE, MIN_STEPS, MAX_STEPS))
    # Drawing rare classes more often keeps them from being suspected for their rarity.
    weights = np.bincount(classes[rows])[classes[rows]] ** -0.5
    batches = rng.choice(rows, (steps, BATCH_SIZE), p=weights / weights.sum())
    noise = rng.standard_normal((16 * BATCH_SIZE, inputs.shape[1]), np.float32) * INPUT_NOISE
    layers = initial_layers([inputs.shape[1], HIDDEN, class_count], Dice(0))
    optimizer = AdamW(layers, WEIGHT_DECAY)
    for step, batch in enumerate(batches):
        noisy = inputs[batch] + noise[rng.integers(len(noise), size=BATCH_SIZE)]
        # Focal loss would dwell on the wrong labels, so this is plain cross-entropy.
        _, gradients = focal_loss_and_gradients(layers, noisy, classes[batch], gamma=0)
        optimizer.step(gradients, LEARNING_RATE * (1 - step / steps))
    return layers
