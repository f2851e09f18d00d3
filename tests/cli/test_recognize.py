import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from handcue.cli import COMMANDS, main
from handcue.native.images import read_image
from handcue.native.video import read_frames
from tests.native.clips import write_clip

PHOTO = Path(__file__).parents[1] / "fixtures" / "ThumbUp.jpg"


def json_lines(capsys, *arguments, status=0):
    assert main(["recognize", "--json", *map(str, arguments)]) == status
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def run_python(program, *arguments, **environment):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    output = subprocess.check_output(command, env=os.environ | environment, timeout=120)
    return output.decode("utf-8")


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "clip.mp4", [read_image(PHOTO)] * 8)


def test_a_folder_is_searched_and_a_bad_file_does_not_stop_the_rest(tmp_path, capsys):
    for name in ("a/b/手.JPG", "z.jpeg", "__MACOSX/z.jpeg", "._z.jpeg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PHOTO, tmp_path / name)
    (tmp_path / "notes.txt").write_text("not a photo")
    (tmp_path / "cut.jpg").write_bytes(PHOTO.read_bytes()[:3000])
    first, cut, last, absent = json_lines(capsys, tmp_path, "absent.mp4", status=1)
    assert [Path(line["source"]).name for line in (first, last)] == ["手.JPG", "z.jpeg"]
    assert first["hands"] == last["hands"]
    assert first["hands"][0]["gesture"]["name"] == "ThumbUp"
    assert "truncated" in cut["error"]
    assert absent == {
        "source": "absent.mp4",
        "error": "Cannot read the video: No such file or directory.",
    }


def test_a_video_gives_a_line_a_frame_and_ends_its_gestures(clip, capsys):
    lines = json_lines(capsys, clip, clip)
    assert [line["timestampMs"] for line in lines] == [*range(0, 8 * 33, 33)] * 2
    events = [(event["type"], event.get("reason")) for line in lines for event in line["events"]]
    assert events == [("gesturestart", None), ("gestureend", "stopped")] * 2


def test_flags_reach_the_recognizer(clip, capsys):
    lines = json_lines(capsys, clip, "--only", "OK, Victory", "--input-mirrored")
    assert not any(line["events"] for line in lines)
    assert lines[0]["hands"][0]["handedness"] == "Left"
    assert main(["recognize", str(clip), "--max-hands", "9"]) == 1
    assert "1 to 8" in capsys.readouterr().err


def test_plain_output_names_gestures_and_says_when_a_folder_is_empty(clip, tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    assert main(["recognize", str(PHOTO), str(tmp_path / "*.mp4"), str(tmp_path / "empty")]) == 1
    out, err = capsys.readouterr()
    assert f"{PHOTO}: Right hand, ThumbUp" in out
    assert "gesturestart ThumbUp" in out
    assert f"{clip}: hands in 8 of 8 frames" in out
    assert "no photos or videos" in err


def test_drawings_never_replace_a_file_and_are_not_read_again(clip, tmp_path, capsys):
    photo = Path(shutil.copy(PHOTO, tmp_path))
    for _ in range(2):
        assert len(json_lines(capsys, tmp_path, "--draw", tmp_path / "drawn")) == 9
    assert len(list(read_frames(tmp_path / "drawn" / "clip-2.mp4"))) == 8
    json_lines(capsys, photo, "--draw", tmp_path)
    assert photo.read_bytes() == PHOTO.read_bytes()
    change = read_image(tmp_path / "ThumbUp-2.jpg").astype(int) - read_image(photo)
    assert (abs(change) > 60).mean() > 0.003


def test_output_is_utf8_under_a_windows_code_page(tmp_path):
    photo = shutil.copy(PHOTO, tmp_path / "手.jpg")
    program = "from handcue.cli import main; main()"
    assert "手.jpg: Right hand" in run_python(
        program, "recognize", photo, PYTHONIOENCODING="cp1252"
    )


def test_help_lists_every_command_and_loads_nothing_heavy():
    program = (
        "import atexit, sys; from handcue.cli import main\n"
        "atexit.register(lambda: print('numpy' in sys.modules)); main()"
    )
    output = run_python(program, "--help")
    assert all(command in output for command in COMMANDS)
    assert output.split()[-1] == "False"
