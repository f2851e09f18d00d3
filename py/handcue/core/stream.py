"""One stream of frames: when to search, which hands hold the slots, and what they raise."""

from collections.abc import Iterator
from typing import NamedTuple

from handcue.core.classification.classifier import Classification, Classifier
from handcue.core.describe import describe_hand
from handcue.core.detection.networks import NETWORKS, NetworkSet
from handcue.core.detection.requests import Request, Steps, whole_frame
from handcue.core.interaction.hand_input import Interaction, SharedInput
from handcue.core.interaction.observation import Frame
from handcue.core.options import STREAM_HANDS, Options
from handcue.core.pose import FOREGROUND_THRESHOLD, ForegroundClassifier, HandPose
from handcue.core.result import EndReason, Event, Hand
from handcue.core.tracking.detector_search import DetectorSearch
from handcue.core.tracking.schedule import Clock, SlotState
from handcue.core.tracking.track import Track
from handcue.core.tracking.tracker import Tracker

LOST_MS = 250.0  # a hand that is gone for this long ends its gesture and pinch
FOREGROUND_EVERY_MS = 150.0
IDLE_AFTER_MS = 400.0  # a hand stays foreground on its way from one gesture to the next


class TrackState:
    """What the stream knows of a tracked hand beyond where it is."""

    def __init__(self, interaction: Interaction) -> None:
        self.interaction = interaction
        self.foreground_until_ms = 0.0
        self.probability: float | None = None

    def note_foreground(self, probability: float) -> None:
        before = probability if self.probability is None else self.probability
        self.probability = (before + probability) / 2

    def renew(self, now_ms: float, *, user_defined: bool) -> None:
        if (
            (self.probability or 0) >= FOREGROUND_THRESHOLD
            or user_defined
            or self.interaction.is_deliberate
        ):
            self.foreground_until_ms = now_ms + IDLE_AFTER_MS


class TrackedPose(NamedTuple):
    track: Track
    given: HandPose
    unmirrored: HandPose


class Stream:
    def __init__(self, ids: Iterator[int], foreground_model: ForegroundClassifier | None) -> None:
        self._foreground_model = foreground_model
        self._foreground_checked_ms = 0.0
        self._clock = Clock()
        self.detector_search = DetectorSearch()
        self._tracker = Tracker(ids)
        self._input = SharedInput()
        self._states: dict[int, TrackState] = {}
        self._size = (0, 0)
        self.visible: list[Track] = []

    def search(
        self, width: int, height: int, timestamp_ms: float, options: Options
    ) -> Request | None:
        if not (width and height):
            return None
        self._resize(width, height)
        return self.detector_search.search(
            NETWORKS[options.quality].detector,
            whole_frame(width, height),
            self._tracker.tracks,
            self._slot_state(options),
            self._clock.peek(timestamp_ms),
            self._clock.frame_ms,
        )

    def step(
        self,
        width: int,
        height: int,
        timestamp_ms: float,
        options: Options,
        networks: NetworkSet,
        classifier: Classifier,
    ) -> Steps[tuple[list[Hand], list[Event]]]:
        now_ms = self._clock.advance(timestamp_ms)
        if width and height:
            self._resize(width, height)
            palms = self.detector_search.take_palms(self.visible, now_ms)
            tracks = yield from self._tracker.follow(networks, palms, now_ms)
            if palms:
                self.detector_search.note_outcome(palms, tracks, now_ms)
        else:
            tracks = self._tracker.assign([], now_ms)
        hands: list[Hand] = []
        events: list[Event] = []
        self.visible = []
        if tracks:
            self.detector_search.schedule.hand_seen(now_ms)
            hands, events = self._report(tracks, options, classifier)
        if len(self._states) > len(self.visible):
            events = self._end_lost() + events
        return hands, events

    def is_awake(self, options: Options) -> bool:
        return self._input.wake.is_awake(self._clock.now_ms, options)

    def end(self, reason: EndReason) -> list[Event]:
        now_ms = self._clock.now_ms
        states = self._states.values()
        return [event for state in states for event in state.interaction.end(reason, now_ms)]

    def _slot_state(self, options: Options) -> SlotState:
        if len(self.visible) < (options.max_hands or STREAM_HANDS):
            return "free"
        return "full" if all(map(self._is_foreground, self.visible)) else "replaceable"

    def _resize(self, width: int, height: int) -> None:
        if (width, height) == self._size:
            return
        for track in self._tracker.tracks:
            track.rescale(width / self._size[0], height / self._size[1])
        self._input.forget_places()
        self._size = (width, height)
        self.detector_search.start_over()

    def _report(
        self, tracks: list[Track], options: Options, classifier: Classifier
    ) -> tuple[list[Hand], list[Event]]:
        width, height = self._size
        tracked_poses = []
        for track in tracks:
            pose = track.pose(smoothing=options.smoothing)
            unmirrored = pose.mirrored(width) if options.input_mirrored else pose
            tracked_poses.append(TrackedPose(track, pose, unmirrored))
        answers = classifier.classify([tracked.unmirrored for tracked in tracked_poses])
        self._check_foreground(tracked_poses, answers)
        slots = options.max_hands or STREAM_HANDS
        if len(tracked_poses) > slots:
            tracked_poses = self._keep_best(tracked_poses, slots)
            answers = classifier.classify([tracked.unmirrored for tracked in tracked_poses])

        hands: list[Hand] = []
        events: list[Event] = []
        frame = Frame(width, height, self._clock.now_ms, options, classifier)
        self.visible = [tracked.track for tracked in tracked_poses]
        for index, (track, given, unmirrored) in enumerate(tracked_poses):
            answer, foreground = answers[index], self._is_foreground(track)
            score, size_px = track.hand.score, track.hand.next_crop.size_px
            hand = describe_hand(
                track.id, score, given, unmirrored, answer, foreground, width, height
            )
            # Of the two hands of one gesture, the first that may raise events does.
            partner = answer.partner
            follows = partner is not None and partner < index and hands[partner].foreground
            gesture = None if follows else answer.gesture
            state = self._states[track.id]
            probability = 1.0 if answer.user_defined else state.probability or 0.0
            events += state.interaction.update(
                hand, gesture, probability, size_px, frame, is_paired=partner is not None
            )
            hands.append(hand)
        events += self._input.finish_frame(frame)
        if len(hands) > 1:
            hands.sort(key=lambda hand: not hand.foreground)
        return hands, events

    def _check_foreground(
        self, tracked_poses: list[TrackedPose], answers: list[Classification]
    ) -> None:
        now_ms = self._clock.now_ms
        due = now_ms - self._foreground_checked_ms >= FOREGROUND_EVERY_MS
        states = []
        for track, _, _ in tracked_poses:
            if track.id not in self._states:
                unseen_ms = self.detector_search.schedule.unseen_ms
                interaction = Interaction(track.id, self._input, unseen_ms)
                self._states[track.id] = TrackState(interaction)
                due = True
            states.append(self._states[track.id])
        if due:
            self._foreground_checked_ms = now_ms
            poses = [tracked.unmirrored for tracked in tracked_poses]
            probabilities = (
                self._foreground_model(poses) if self._foreground_model else [1.0] * len(poses)
            )
            for state, probability in zip(states, probabilities, strict=True):
                state.note_foreground(probability)
        for state, answer in zip(states, answers, strict=True):
            state.renew(now_ms, user_defined=answer.user_defined)

    def _is_foreground(self, track: Track) -> bool:
        return self._clock.now_ms < self._states[track.id].foreground_until_ms

    def _keep_best(self, tracked_poses: list[TrackedPose], slots: int) -> list[TrackedPose]:
        """Idle hands give way to foreground ones. Among equals, who came first stays."""
        ranked = sorted(
            (tracked.track for tracked in tracked_poses),
            key=lambda track: (
                not self._is_foreground(track),
                track.born_ms,
                -track.hand.next_crop.size_px,
            ),
        )
        for track in ranked[slots:]:
            self._tracker.tracks.remove(track)
        return [tracked for tracked in tracked_poses if tracked.track in ranked[:slots]]

    def _end_lost(self) -> list[Event]:
        now_ms = self._clock.now_ms
        tracks = {track.id: track for track in self._tracker.tracks}
        events = []
        for hand_id, state in list(self._states.items()):
            track = tracks.get(hand_id)
            if track is None:
                del self._states[hand_id]
            elif track.missed_ms is None or now_ms - track.seen_ms < LOST_MS:
                continue
            events += state.interaction.end("lost", now_ms)
        return events
