"""The manual's Next.js page as a static export.

It downloads Next.js, so the suite leaves it out: `pytest tests/browser/page/check_nextjs.py`.
"""

from playwright.sync_api import expect

from tests.browser.page.node import run
from tests.browser.page.studio import snippet

LAYOUT = 'export default ({ children }) => <html lang="en"><body>{children}</body></html>;'


def test_the_packed_package_works_in_a_static_export(app, studio, serve, monkeypatch):
    monkeypatch.setenv("NEXT_TELEMETRY_DISABLED", "1")
    run("npm", "install", "next@16", "react@19", "react-dom@19", cwd=app)
    (app / "next.config.js").write_text('export default { output: "export" };')
    (app / "app").mkdir()
    (app / "app" / "layout.jsx").write_text(LAYOUT)
    (app / "app" / "page.jsx").write_text(snippet("docs/embedding.md", "jsx", "### Next.js"))
    run("npx", "next", "build", cwd=app)
    studio.page.goto(serve(app / "out"))
    expect(studio.page.get_by_role("heading")).to_have_text("ThumbUp")
