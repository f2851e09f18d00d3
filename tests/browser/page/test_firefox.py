"""The live page in Firefox, driven over WebDriver BiDi, which needs no patched browser."""

import itertools
import json
import re
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

from tests.browser.page.studio import SCRIPT

PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "network.dns.disabled": True,  # so that only loopback can be reached
}


class Firefox:
    def __init__(self, socket):
        self.socket, self.ids = socket, itertools.count()
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        request = {"id": next(self.ids), "method": method, "params": params}
        self.socket.send(json.dumps(request))
        reply = json.loads(self.socket.recv(timeout=600))
        assert reply["type"] == "success", reply
        return reply["result"]

    def run(self, script):
        head = "const cue = document.querySelector('hand-cue');"
        outcome = self.send(
            "script.evaluate",
            expression=f"(async () => {{ {head} {script} }})()",
            target={"context": self.tab},
            awaitPromise=True,
        )
        assert outcome["type"] == "success", outcome["exceptionDetails"]["text"]
        return outcome["result"].get("value")


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not on the PATH")
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items()]
    (tmp_path / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            addresses = (re.search(r"ws://\S+", line) for line in process.stderr)
            address = next(filter(None, addresses))[0]
            with connect(f"{address}/session", proxy=None, open_timeout=120) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
            process.communicate()


def test_the_live_page_tracks_a_camera_the_sample_and_a_rule(firefox, site_url):
    # Deleting the studio's camera uncovers Firefox's own fake one, which films plain colours.
    preload = f"() => {{ {SCRIPT}; delete navigator.mediaDevices?.getUserMedia; }}"
    firefox.send("script.addPreloadScript", functionDeclaration=preload)
    firefox.send("browsingContext.navigate", context=firefox.tab, url=site_url, wait="complete")
    firefox.run("await studio.next('hands', { count: 0 })")
    assert firefox.run("return cue.stream.active && Boolean(navigator.serviceWorker.controller)")
    downloads = firefox.run("return performance.getEntries().map(({ name }) => name).join()")
    assert "/snapshot." in downloads
    assert "/site-packages." not in downloads

    firefox.run("""
        document.getElementById("use-sample").click();
        await studio.until(() => document.querySelector(".lit[title=OpenPalm]"));
    """)
    assert re.search(r"ms a frame · WASM", firefox.run("return document.body.innerText"))
    firefox.run("""
        document.getElementById("rules-tab").click();
        document.getElementById("rule-source").value = "Mine = index.straight";
        document.getElementById("run-rules").click();
        await studio.next("gesturestart", { name: "Mine" });
    """)
    assert firefox.run("return studio.log.some(({ type }) => type === 'error')") is False
