"""The Python end of studio.js, and the snippets that the manual prints."""

import re
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.conftest import TIMEOUT_MS

ROOT = Path(__file__).parents[3]
FIXTURES = ROOT / "tests" / "fixtures"
AXE = ROOT / "web" / "node_modules" / "axe-core" / "axe.min.js"
SCRIPT = f"const TIMEOUT_MS = {TIMEOUT_MS};\n" + Path(__file__).with_name("studio.js").read_text()
ICON = '<link rel="icon" href="data:,">'

expect.set_options(timeout=TIMEOUT_MS)


def snippet(document, language, heading=""):
    """The first block in `language` below `heading`."""
    text = (ROOT / document).read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", text[text.index(heading) :], re.DOTALL)[1]


def documented_csp(origin):
    policy = snippet("docs/embedding.md", "text", "## Content Security Policy")
    return policy.strip().replace("https://example.org", origin)


class Studio:
    """A page whose camera films a rendered thumb up, until it is told to film something else."""

    def __init__(self, page):
        self.page = page
        page.expose_function(
            "readFixture", lambda name: (FIXTURES / f"{name}.jpg").read_bytes().decode("latin-1")
        )
        page.add_init_script(SCRIPT)

    def run(self, script, argument=None):
        """Runs statements with the page's element as `cue`, and `argument` as `arg`."""
        head = "const cue = document.querySelector('hand-cue');"
        return self.page.evaluate(f"async (arg) => {{ {head} {script} }}", argument)

    def until(self, expression):
        self.run(f"await studio.until(async () => {expression})")

    def film(self, name, shift_px=0):
        self.run("await studio.film(...arg)", [name, shift_px])

    def next(self, event, **wanted):
        return self.run("return studio.next(...arg)", [event, wanted])

    def logged(self, event):
        return self.run("return studio.log.filter(({ type }) => type === arg)", event)

    def forget(self):
        self.run("studio.log.length = 0")

    def serious_violations(self):
        if not self.run("return Boolean(window.axe)"):
            self.page.evaluate(AXE.read_text(encoding="utf-8"))
        return self.run("""
            const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
            return violations
              .filter(({ impact }) => impact === "serious" || impact === "critical")
              .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
        """)

    def wait_for_no_workers(self, among=None):
        while alive := [each for each in self.page.workers if among is None or each in among]:
            with alive[0].expect_event("close", timeout=TIMEOUT_MS):
                pass


@contextmanager
def shared_studio(browser, **options):
    """For tests that share a page, since starting the pipeline takes seconds."""
    with browser.new_context(**options) as context:
        context.set_default_timeout(TIMEOUT_MS)
        errors = []
        context.on("weberror", lambda event: errors.append(event.error))
        yield Studio(context.new_page())
    assert not errors
