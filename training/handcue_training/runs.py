"""A training run from the command line: resuming, reporting and saving as it goes."""

import argparse
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from torch import Tensor, nn

from handcue_training.checkpoints import load_checkpoint, save_checkpoint
from handcue_training.loop import Batch, Schedule, fit


def run_training(
    network: nn.Module,
    config: dict[str, Any],
    losses: Callable[[Batch], dict[str, Tensor]],
    batches: Iterator[Batch],
    schedule: Schedule,
    samples_an_epoch: int,
    check: Callable[[], str],
    args: argparse.Namespace,
) -> None:
    """`args` are those of `add_training_arguments`."""
    schedule = dataclasses.replace(
        schedule,
        learning_rate=schedule.learning_rate * args.rate,
        orthogonal_rate=schedule.orthogonal_rate * args.rate,
        decay="none" if args.steady else schedule.decay,
    )
    earlier_runs = []
    if args.resume:
        weights, earlier = load_checkpoint(args.resume)
        network.load_state_dict(weights)
        earlier_runs = earlier["runs"]

    def report(step: int, summary: str) -> None:
        run = dataclasses.asdict(schedule) | {"steps": step, "seed": args.seed}
        save_checkpoint(args.out, network, config | {"runs": [*earlier_runs, run]})
        print(f"step {step}: {summary} {check()}", flush=True)

    fit(network, losses, batches, schedule, args.steps or schedule.steps(samples_an_epoch), report)
