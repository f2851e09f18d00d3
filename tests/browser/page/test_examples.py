"""The two example pages."""

from playwright.sync_api import expect

INKED = """
    const paper = document.getElementById("paper");
    const { data } = paper.getContext("2d").getImageData(0, 0, paper.width, paper.height);
    return data.reduce((count, value) => count + (value > 0), 0);
"""


def test_a_swipe_turns_the_slides(studio, site_url):
    page = studio.page
    page.goto(f"{site_url}examples/slides.html")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("heading", level=2)).to_have_text("No clicker needed")
    # The sample's last three seconds hold a swipe to the user's right.
    studio.run("""
        cue.srcObject = await (await fetch("../sample.webm")).blob();
        await cue.start();
        studio.log.length = 0;
        await studio.step(cue, 11, 13.5, 10);
    """)
    assert [each["direction"] for each in studio.logged("swipe")] == ["right"]
    expect(page.get_by_role("heading", level=2)).to_have_text("Swipe left")
    assert studio.serious_violations() == []


def test_a_pinch_draws_and_a_thumb_down_wipes(studio, site_url):
    studio.page.goto(f"{site_url}examples/drawing.html")
    studio.film("OpenPalm")
    studio.next("pointer", pinching=False)
    assert not studio.run(INKED)
    studio.film("pinch")
    studio.next("pointer", pinching=True)
    dot = studio.run(INKED)
    assert dot
    studio.film("pinch", 70)  # further than a click may slip
    studio.until(f"(() => {{ {INKED} }})() > {3 * dot}")
    studio.film("ThumbDown")
    studio.next("gesturestart", name="ThumbDown")
    assert not studio.run(INKED)
    assert studio.serious_violations() == []
