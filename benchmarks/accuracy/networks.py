"""Our keypoint network and detector beside Google's lite ones: accuracy, tracking and speed."""

import argparse
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import scipy.io

from benchmarks.accuracy.detection import photos
from benchmarks.support.browser_rig import NO_OUTSIDE, chromium, fresh_page, serving, staged_site
from handcue import Recognizer
from handcue.core.detection.crops import Crop, released_crop
from handcue.core.detection.keypoints import FoundHand, landmark_error, without_duplicates
from handcue.core.detection.networks import (
    KEYPOINTS_LITE,
    NETWORKS,
    PALM_LITE,
    KeypointNetwork,
    NetworkSet,
)
from handcue.core.detection.palms import decode_palms
from handcue.core.detection.requests import detector_request, whole_frame
from handcue.core.pose import MIDDLE_KNUCKLE
from handcue.core.result import Hand
from handcue.core.tracking.detector_search import WEAK_PALM_SCORE
from handcue.native.assets import model_path
from handcue.native.host import Picture
from handcue.native.images import read_image
from handcue.native.pixels import Pixels
from handcue.native.video import read_frames
from handcue.site.build import CHECKOUT
from handcue_training.corpus.teacher import Teacher
from handcue_training.corpus.teacher_labels import trusted_labels

CONTESTANTS = {
    "lite": NetworkSet(KEYPOINTS_LITE, PALM_LITE, None),
    "ours": NETWORKS["fast"].using("never"),
}
VIDEO_FRAME_STEP = 5
TIMING_SCRIPT = """async (names) => {
  const ort = await import("./ort/ort.wasm.min.mjs");
  ort.env.wasm.numThreads = 1;
  const runs = [];
  for (const name of names) {
    const session = await ort.InferenceSession.create(name + ".onnx");
    const { shape } = session.inputMetadata[0];
    const pixels = new Float32Array(shape.reduce((a, b) => a * b)).map(Math.random);
    runs.push({ session, image: new ort.Tensor(pixels, shape), timesMs: [] });
  }
  for (let round = 0; round < 80; round++) {
    for (const { session, image, timesMs } of runs) {
      const startMs = performance.now();
      await session.run({ image });
      timesMs.push(performance.now() - startMs);
    }
  }
  return runs.map(({ timesMs }) => timesMs.slice(20));
}"""


def followed(
    teacher: Teacher, picture: Picture, crop: Crop, network: KeypointNetwork
) -> FoundHand | None:
    """The hand after three passes, so on a crop of the network's own making."""
    hand = None
    for _ in range(3):
        if not (hand := teacher.look(picture, crop, network)):
            break
        crop = hand.next_crop
    return hand


def landmarks(data: Path) -> None:
    teacher = Teacher()
    hands = [hand for hand in trusted_labels(data, "hagrid-scenes") if hand.label]
    for name, networks in CONTESTANTS.items():
        errors = []
        for hand in hands:
            picture, truth = (
                Picture(read_image(data / "hagrid-scenes" / hand.source)),
                hand.pose.landmarks_px,
            )
            if found := followed(teacher, picture, released_crop(truth), networks.keypoints):
                errors.append(landmark_error(found.pose.landmarks_px, truth))
        print(f"{name}: {np.mean(errors):.4f} of the diagonal, on {len(errors)} of {len(hands)}")


def world(data: Path) -> None:
    teacher, folder = Teacher(), data / "pose-3d" / "ge2019"
    true_cm = scipy.io.loadmat(folder / "pose_gt.mat")["pose_gt"]
    camera = scipy.io.loadmat(folder / "params.mat")
    paths = sorted((folder / "images").iterdir())
    for name, networks in CONTESTANTS.items():
        errors_mm = []
        for path, joints, lens, box in zip(
            paths, true_cm, camera["cam_param"], camera["bbox"], strict=True
        ):
            picture = Picture(read_image(path))
            points = (
                (lens[:2] * joints[:, :2] / joints[:, 2:] + lens[2:] - box[:2])
                * picture.width
                / box[2]
            )
            if found := followed(teacher, picture, released_crop(points), networks.keypoints):
                gaps_mm = 1000 * found.pose.world_m - 10 * (joints - joints[MIDDLE_KNUCKLE])
                errors_mm.append(np.linalg.norm(gaps_mm, axis=1).mean())
        print(f"{name}: {np.mean(errors_mm):.1f} mm, on {len(errors_mm)} of {len(paths)}")


def tracking(data: Path) -> None:
    """Both follow what the lite detector finds, so only the keypoint network differs."""
    for name, networks in CONTESTANTS.items():
        tracked: Counter[str] = Counter()
        lingering = []
        with patch.dict(NETWORKS, fast=replace(networks, detector=PALM_LITE)):
            recognizer = Recognizer(classifier="rules", threads=1)
            for clip in sorted((data / "video").rglob("*.mp4")):
                recognizer.reset()
                for timestamp_ms, frame in read_frames(clip):
                    hands = recognizer.track(frame, timestamp_ms).hands
                    tracked[clip.parent.name] += bool(hands)
                if hands:
                    lingering.append(frames_until_let_go(recognizer, frame, hands, timestamp_ms))
        print(
            f"{name}: a hand in {tracked.total()} frames {dict(tracked)}; "
            f"frames to let go in each clip: {lingering}"
        )


def frames_until_let_go(
    recognizer: Recognizer, frame: Pixels, hands: list[Hand], now_ms: float
) -> int:
    """Paints the hands out of a clip's last frame, and plays that."""
    covered = np.zeros(frame.shape[:2], np.uint8)
    for hand in hands:
        points = hand.pose.landmarks_px[:, :2].astype(np.int32)
        cv2.fillConvexPoly(covered, cv2.convexHull(points), 1)
        cv2.polylines(
            covered, [cv2.convexHull(points)], True, 1, int(np.ptp(points, axis=0).max()) // 3
        )
    emptied = np.asarray(cv2.inpaint(frame, covered, 3, cv2.INPAINT_TELEA), np.uint8)
    ids = {hand.id for hand in hands}
    results = (recognizer.track(emptied, now_ms + 33 * step) for step in range(1, 31))
    return sum(any(hand.id in ids for hand in result.hands) for result in results)


def detection(data: Path) -> None:
    """One pass of the detector; a hand counts once Google's full network confirms it."""

    def video_frames(*patterns: str) -> Iterator[Pixels]:
        for clip in sorted(clip for pattern in patterns for clip in (data / "video").glob(pattern)):
            yield from (frame for _, frame in islice(read_frames(clip), 0, None, VIDEO_FRAME_STEP))

    teacher = Teacher()
    sets = {
        name: map(read_image, photos(data / name, None))
        for name in ("hagrid-scenes", "drone-commands", "no-hands")
    } | {"check videos": video_frames("*.mp4", "swipes/*"), "signs": video_frames("signs/*")}
    for set_name, pictures in sets.items():
        hands, proposals = Counter[str](), Counter[str]()
        for picture in map(Picture, pictures):
            view = whole_frame(picture.width, picture.height)
            for name, networks in CONTESTANTS.items():
                detector = networks.detector
                output = teacher.host.infer(detector_request(detector, view), picture)
                palms = decode_palms(output, detector, view, WEAK_PALM_SCORE)
                seen = filter(None, (teacher.look(picture, palm.crop) for palm in palms))
                hands[name] += len(without_duplicates(seen))
                proposals[name] += len(palms)
        print(f"{set_name}: hands {dict(hands)}, from proposals {dict(proposals)}", flush=True)


def speed(data: Path) -> None:
    """On one WASM thread in Chromium, in turns."""
    names = [each.keypoints.name for each in CONTESTANTS.values()]
    names += [each.detector.name for each in CONTESTANTS.values()]
    with staged_site() as folder, serving(folder, NO_OUTSIDE) as server, chromium() as browser:
        (folder / "ort").mkdir()
        runtime = CHECKOUT / "web" / "node_modules" / "onnxruntime-web" / "dist"
        for path in (runtime / "ort.wasm.min.mjs", *runtime.glob("ort-wasm-simd-threaded.[mw]*")):
            shutil.copy(path, folder / "ort")
        paths = [Path(shutil.copy(model_path(f"{name}.onnx"), folder)) for name in names]
        with fresh_page(browser, server.url) as page:
            for path, times_ms in zip(paths, page.evaluate(TIMING_SCRIPT, names), strict=True):
                print(
                    f"{path.stem}: {np.median(times_ms):.1f} ms, {path.stat().st_size / 1e6:.2f} MB"
                )


def main() -> None:
    parts = {part.__name__: part for part in (landmarks, world, tracking, detection, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    for name in parser.parse_args().parts:
        print(f"# {name}", flush=True)
        parts[name](Path(os.environ["HANDCUE_DATA"]))


if __name__ == "__main__":
    main()
