"""One stream of frames: when to search, which hands hold the slots, and what they raise."""

from collections.abc import Iterator
from typing import NamedTuple

from handcue.core.classifier import Classification, Classifier
from handcue.core.events import Cooldowns
from handcue.core.interaction import Frame, Interaction
from handcue.core.lookout import Lookout
from handcue.core.networks import NETWORKS
from handcue.core.options import STREAM_HANDS, Options
from handcue.core.pose import HandPose
from handcue.core.report import ForegroundJudge, describe_hand, flipped
from handcue.core.result import EndReason, Event, Hand
from handcue.core.schedule import Clock, Need
from handcue.core.steps import Request, Steps, whole_frame
from handcue.core.swipes import LastSwipe
from handcue.core.tracker import Track, Tracker

LOST_MS = 250.0  # a hand that is gone for this long ends its gesture and pinch
JUDGE_EVERY_MS = 150.0
IDLE_AFTER_MS = 400.0  # a hand stays foreground on its way from one gesture to the next


class Role:
    """What the stream knows of a tracked hand beyond where it is."""

    def __init__(self, interaction: Interaction) -> None:
        self.interaction = interaction
        self.foreground_until_ms = 0.0
        self._probability: float | None = None

    def judged(self, probability: float) -> None:
        before = probability if self._probability is None else self._probability
        self._probability = (before + probability) / 2

    def renew(self, now_ms: float, *, own_gesture: bool) -> None:
        if (self._probability or 0) >= 0.5 or own_gesture or self.interaction.pointer.pinching:
            self.foreground_until_ms = now_ms + IDLE_AFTER_MS


class Sighting(NamedTuple):
    track: Track
    given: HandPose
    unmirrored: HandPose


class Stream:
    def __init__(self, ids: Iterator[int], judge: ForegroundJudge | None) -> None:
        self._judge = judge
        self._judged_ms = 0.0
        self._clock = Clock()
        self.lookout = Lookout()
        self._tracker = Tracker(ids)
        self._cooldowns = Cooldowns()
        self._last_swipe = LastSwipe()
        self._roles: dict[int, Role] = {}
        self._size = (0, 0)
        self.visible: list[Track] = []

    def search(
        self, width: int, height: int, timestamp_ms: float, options: Options
    ) -> Request | None:
        if not (width and height):
            return None
        self._resize(width, height)
        return self.lookout.search(
            NETWORKS[options.quality].stream_detector,
            whole_frame(width, height),
            self._tracker.tracks,
            self._need(options),
            self._clock.peek(timestamp_ms),
            self._clock.frame_ms,
        )

    def step(
        self, width: int, height: int, timestamp_ms: float, options: Options, classifier: Classifier
    ) -> Steps[tuple[list[Hand], list[Event]]]:
        now_ms = self._clock.advance(timestamp_ms)
        if width and height:
            self._resize(width, height)
            network = NETWORKS[options.quality].keypoints
            palms = self.lookout.take_palms(self.visible, now_ms)
            tracks = yield from self._tracker.follow(network, palms, now_ms)
            if palms:
                self.lookout.note_outcome(palms, tracks, now_ms)
        else:
            tracks = self._tracker.assign([], now_ms)
        hands: list[Hand] = []
        events: list[Event] = []
        self.visible = []
        if tracks:
            self.lookout.schedule.hand_seen(now_ms)
            hands, events = self._report(tracks, options, classifier)
        if len(self._roles) > len(self.visible):
            events = self._end_lost() + events
        return hands, events

    def end(self, reason: EndReason) -> list[Event]:
        now_ms = self._clock.now_ms
        roles = self._roles.values()
        return [event for role in roles for event in role.interaction.end(reason, now_ms)]

    def _need(self, options: Options) -> Need:
        if len(self.visible) < (options.max_hands or STREAM_HANDS):
            return "room"
        return "none" if all(map(self._is_foreground, self.visible)) else "idle"

    def _resize(self, width: int, height: int) -> None:
        if (width, height) == self._size:
            return
        for track in self._tracker.tracks:
            track.rescale(width / self._size[0], height / self._size[1])
        for role in self._roles.values():
            role.interaction.forget_motion()
        self._size = (width, height)
        self.lookout.start_over()

    def _report(
        self, tracks: list[Track], options: Options, classifier: Classifier
    ) -> tuple[list[Hand], list[Event]]:
        width, height = self._size
        sightings = []
        for track in tracks:
            pose = track.pose(smoothing=options.smoothing)
            unmirrored = flipped(pose, width) if options.input_mirrored else pose
            sightings.append(Sighting(track, pose, unmirrored))
        answers = classifier.classify([sighting.unmirrored for sighting in sightings])
        self._judge_hands(sightings, answers)
        slots = options.max_hands or STREAM_HANDS
        if len(sightings) > slots:
            sightings = self._keep_best(sightings, slots)
            answers = classifier.classify([sighting.unmirrored for sighting in sightings])

        hands: list[Hand] = []
        events: list[Event] = []
        frame = Frame(width, height, self._clock.now_ms, options)
        self.visible = [sighting.track for sighting in sightings]
        for index, (track, given, unmirrored) in enumerate(sightings):
            answer, foreground = answers[index], self._is_foreground(track)
            score, size_px = track.hand.score, track.hand.next_crop.size_px
            hand = describe_hand(
                track.id, score, given, unmirrored, answer, foreground, width, height
            )
            # Of the two hands of one gesture, the first that may raise events does.
            partner = answer.partner
            follows = partner is not None and partner < index and hands[partner].foreground
            gesture = None if follows else answer.gesture
            events += self._roles[track.id].interaction.update(hand, gesture, size_px, frame)
            hands.append(hand)
        if len(hands) > 1:
            hands.sort(key=lambda hand: not hand.foreground)
        return hands, events

    def _judge_hands(self, sightings: list[Sighting], answers: list[Classification]) -> None:
        now_ms = self._clock.now_ms
        due = now_ms - self._judged_ms >= JUDGE_EVERY_MS
        roles = []
        for track, _, _ in sightings:
            if track.id not in self._roles:
                unseen_ms = self.lookout.schedule.unseen_ms
                interaction = Interaction(track.id, self._cooldowns, self._last_swipe, unseen_ms)
                self._roles[track.id] = Role(interaction)
                due = True
            roles.append(self._roles[track.id])
        if due:
            self._judged_ms = now_ms
            poses = [sighting.unmirrored for sighting in sightings]
            probabilities = self._judge(poses) if self._judge else [1.0] * len(poses)
            for role, probability in zip(roles, probabilities, strict=True):
                role.judged(probability)
        for role, answer in zip(roles, answers, strict=True):
            role.renew(now_ms, own_gesture=answer.own)

    def _is_foreground(self, track: Track) -> bool:
        return self._clock.now_ms < self._roles[track.id].foreground_until_ms

    def _keep_best(self, sightings: list[Sighting], slots: int) -> list[Sighting]:
        """Idle hands give way to foreground ones. Among equals, who came first stays."""
        ranked = sorted(
            (sighting.track for sighting in sightings),
            key=lambda track: (
                not self._is_foreground(track),
                track.born_ms,
                -track.hand.next_crop.size_px,
            ),
        )
        for track in ranked[slots:]:
            self._tracker.tracks.remove(track)
        return [sighting for sighting in sightings if sighting.track in ranked[:slots]]

    def _end_lost(self) -> list[Event]:
        now_ms = self._clock.now_ms
        tracks = {track.id: track for track in self._tracker.tracks}
        events = []
        for hand_id, role in list(self._roles.items()):
            track = tracks.get(hand_id)
            if track is None:
                del self._roles[hand_id]
            elif track.missed_ms is None or now_ms - track.seen_ms < LOST_MS:
                continue
            events += role.interaction.end("lost", now_ms)
        return events
