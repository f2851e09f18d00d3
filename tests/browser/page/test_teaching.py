"""Teaching on the live page, from the first recording to a pack in someone else's element."""

import pytest
from playwright.sync_api import expect
from pyarrow import parquet

from handcue.cli import main
from tests.browser.page.studio import FIXTURES, ICON, shared_studio, snippet

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def studio(browser, site_url):
    """A visitor who has just taught a raised little finger, under a hostile name."""
    with shared_studio(browser) as studio:
        page, dialogs = studio.page, []
        page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
        page.goto(site_url)
        studio.film("pinky-up")
        studio.until("cue.stream && cue.state === 'running'")
        page.get_by_role("tab", name="Teach").click()
        page.get_by_label("Gesture name").fill(HOSTILE)
        page.get_by_role("button", name="Record", exact=True).click()
        expect(page.locator("#teach-status")).to_have_text(f"Learned “{HOSTILE}”. Try it!")
        yield studio
        assert not dialogs


def teach_from_photos(page, name, photos):
    page.get_by_label("Gesture name").fill(name)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="From photos").click()
    chooser.value.set_files([FIXTURES / f"{photo}.jpg" for photo in photos])


def download(page, button, folder):
    with page.expect_download() as pending:
        page.get_by_role("button", name=button).click()
    path = folder / pending.value.suggested_filename
    pending.value.save_as(path)
    return path


def test_it_is_recognised_at_once_and_its_name_stays_text(studio):
    page = studio.page
    studio.next("gesturestart", name=HOSTILE)
    for place in ["[part=label]", "#taught .lit .name", "#spoken"]:
        expect(page.locator(place)).to_have_text(HOSTILE)
    expect(page.locator("#tiles .lit")).to_contain_text(HOSTILE)
    page.get_by_role("tab", name="Why").click()
    expect(page.locator("#scores th").first).to_have_text(HOSTILE)
    page.get_by_role("tab", name="Teach").click()
    assert page.locator("img[src=x]").count() == 0
    assert studio.serious_violations() == []
    studio.film("Victory")
    studio.next("gesturestart", name="Victory")


def test_a_lookalike_is_warned_of_and_can_be_renamed_and_deleted(studio):
    page = studio.page
    teach_from_photos(page, "Peace", ["Victory", "Victory", "Victory", "empty"])
    expect(page.locator("#teach-status")).to_contain_text("No hand was found in empty.jpg")
    expect(page.locator("#collisions")).to_contain_text("“Peace” looks like Victory")

    studio.film("Victory")
    page.get_by_role("button", name="Rename Peace").click()
    page.keyboard.type("Two")
    page.keyboard.press("Enter")
    studio.next("gesturestart", name="Two")
    page.get_by_role("button", name="Delete Two").click()
    studio.next("gestureend", name="Two")
    expect(page.locator("#taught .name")).to_have_text([HOSTILE])
    expect(page.locator("#collisions")).to_be_empty()


def test_full_storage_is_reported_and_the_download_stays(studio, tmp_path):
    page = studio.page
    studio.run("""
        for (let size = 2 ** 23, filler = ""; size >= 1; size /= 2) {
          try {
            localStorage.filler = filler + "x".repeat(size);
            filler = localStorage.filler;
          } catch {}
        }
    """)
    teach_from_photos(page, "Down", ["ThumbDown"] * 3)
    expect(page.locator("#storage-warning")).to_contain_text("full or blocked")
    recording = download(page, "Download recording", tmp_path)
    assert main(["extract", str(recording), "--out", str(tmp_path / "taught.parquet")]) == 0
    labels = parquet.read_table(tmp_path / "taught.parquet")["label"].to_pylist()
    assert set(labels) == {HOSTILE, "Down"}

    studio.run("delete localStorage.filler")
    page.get_by_role("button", name="Delete Down").click()
    expect(page.locator("#storage-warning")).to_be_empty()


def test_it_survives_a_reload_and_its_pack_works_in_another_page(studio, site_dir, site_url):
    page = studio.page
    page.get_by_role("tab", name="Rules").click()
    page.get_by_label("Python rules").fill("Unasked = pinky.straight")
    page.goto(f"{site_url}?rules=rules.py#Linked=pinky.straight")
    studio.film("pinky-up")
    studio.next("gesturestart", name=HOSTILE)
    # Neither the link nor the editor's saved draft has run.
    assert not {"Unasked", "Linked"} & set(studio.run("return cue.recognizer.gestures"))
    expect(page.locator("#rule-source")).to_have_value("Unasked = pinky.straight")

    page.get_by_role("tab", name="Teach").click()
    download(page, "Download pack", site_dir)
    (site_dir / "rules.py").write_text("Down = thumb.down & index.bent")
    element = snippet("docs/embedding.md", "html", "## Your own gestures")
    script = '<script type="module" src="handcue.js"></script>'
    (site_dir / "reuse.html").write_text(f"<!doctype html>{ICON}{script}{element}")
    page.goto(f"{site_url}reuse.html")
    for fixture, name in [("ThumbUp", "ThumbUp"), ("pinky-up", HOSTILE), ("ThumbDown", "Down")]:
        studio.film(fixture)
        studio.next("gesturestart", name=name)
