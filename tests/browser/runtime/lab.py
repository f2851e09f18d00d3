"""A blank page that drives `createRecognizer`."""

import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from playwright.sync_api import Error

FIXTURES = Path(__file__).parents[2] / "fixtures"

HELPERS = """async library => {
    Object.assign(window, await import(library), { recoveries: [], clockMs: 0 });
    window.blob = async name => (await fetch(`photos/${encodeURIComponent(name)}`)).blob();
    window.bitmap = async name => createImageBitmap(await blob(name));
    window.step = (frame, extras) => recognizer.track(frame, clockMs += 33, extras);
    window.film = async (name, count, extras) => {
        const [frame, results] = [await bitmap(name), []];
        while (results.length < count) results.push(await step(frame, extras));
        return results;
    };
    window.failure = promise => promise.then(
        () => null, ({ name, code, message, line }) => ({ name, code, message, line }));
    window.start = async options => {
        window.recognizer = await createRecognizer({
            ...options,
            onRecover: ({ error: { code, message, line }, backend }) =>
                recoveries.push({ code, message, line, backend }),
        });
        return recognizer.backend;
    };
}"""


class Lab:
    def __init__(self, page, url, library="./handcue.js"):
        self.page = page
        self.requests = []
        if hasattr(page, "context"):  # WebKit's driver sees no requests
            page.context.on("request", lambda request: self.requests.append(request.url))
        page.goto(f"{url}blank.html")
        page.evaluate(HELPERS, library)
        self.run = page.evaluate

    def start(self, **options):
        return self.run("options => start(options)", options)

    def recognize(self, name):
        return self.run("async name => recognizer.recognize(await blob(name))", name)

    def film(self, name, count=10, **extras):
        return self.run("args => film(...args)", [name, count, extras])

    def film_until_network(self, name, network):
        """Shows a photo as a stream until that keypoint network has its hand."""
        following = """async ([name, network]) => {
            const [result] = await film(name, 1, { sample: true });
            return result.hands[0]?.sample.network === network && result;
        }"""
        deadline_s = time.monotonic() + 300
        while not (result := self.run(following, [name, network])):
            assert time.monotonic() < deadline_s
            self.page.wait_for_timeout(500)  # leaves the cores to the network that is loading
        return result

    def failure(self, call, argument=None):
        """The error that a JavaScript expression rejects with, or None."""
        return self.run(f"async given => failure({call})", argument)

    def worker(self, role):
        """Some start only after the first result."""
        deadline_s = time.monotonic() + 60
        while True:
            for worker in self.page.workers:
                with suppress(Error):  # it may be one that is being replaced
                    if worker.evaluate("self.name") == f"handcue-{role}":
                        return worker
            assert time.monotonic() < deadline_s
            self.page.wait_for_timeout(50)

    def recovery(self):
        self.page.wait_for_function("() => recoveries.length")
        return self.run("recoveries.shift()")

    def wait_for_no_workers(self):
        while self.page.workers:
            with self.page.workers[0].expect_event("close", timeout=120_000):
                pass

    def downloaded(self, stem):
        return any(f"/assets/{stem}." in url for url in self.requests)

    def patch_worker(self, name, script):
        """Runs `script` in that worker ahead of its own code."""

        def prefixed(route):
            response = route.fetch()
            route.fulfill(response=response, body=script + response.text())

        self.page.context.route(f"**/{name}-worker.*", prefixed)

    def teach(self, label, photo):
        hands = [result["hands"][0] for result in self.film(photo, sample=True)]
        samples = [{"label": label, "take": 0, **hand["sample"]} for hand in hands]
        recording = {"format": "handcue-recording", "version": 1, "network": "", "samples": samples}
        teach = "async given => { window.lesson = await recognizer.teach(JSON.stringify(given)) }"
        self.run(teach, recording)


def landmarks(hand):
    return np.array([[point["x"], point["y"]] for point in hand["landmarks"]])


def gestures(result):
    return [hand["gesture"] and hand["gesture"]["name"] for hand in result["hands"]]


def events(results):
    return [
        (event["type"], event.get("name"), event.get("reason"))
        for result in results
        for event in result["events"]
    ]


def assert_same_hands(result, expected, tolerance):
    assert len(result["hands"]) == len(expected["hands"]) > 0
    for hand in expected["hands"]:
        twin = min(result["hands"], key=lambda each: abs(landmarks(each) - landmarks(hand)).max())
        assert abs(landmarks(twin) - landmarks(hand)).max() < tolerance
        assert twin["handedness"] == hand["handedness"]
        assert gestures({"hands": [twin]}) == gestures({"hands": [hand]})
