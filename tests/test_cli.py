from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import napari_fundus as nf
from napari_fundus.cli import app

pytestmark = pytest.mark.usefixtures("visit")


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def test_demo():
    assert run("demo --no-window").exit_code == 0
    assert np.array_equal(nf.read_mask("napari-fundus-demo/mask.png"), nf.segment(nf.retina()).mask)
    assert nf.read_image("napari-fundus-demo/overlay.png").shape == nf.retina().shape
    Path("napari-fundus-demo/mask.png").write_text("edited")
    run("demo --no-window")
    assert Path("napari-fundus-demo/mask.png").read_text() == "edited"


def test_calibrate_then_segment_then_measure(small_phantoms):
    assert run("calibrate visit/0.png --truth truth --out s.json --band luma").exit_code == 0
    assert "exists already" in run("calibrate visit/0.png --truth truth --out s.json").stderr
    done = run("segment visit --out out --settings s.json --threshold-shift -40 --truth truth")
    assert (done.exit_code, "3 ok" in done.stdout, "field of view" in done.stdout) == (0, True, True)
    expected = nf.segment(small_phantoms[1][0], settings="s.json", threshold_shift=-40)
    assert expected.settings.band == "luma"
    assert np.array_equal(nf.read_mask("out/masks/visit/1.png.png"), expected.mask)
    assert run("measure out --pixel-size-um 9").exit_code == 0
    assert set(pd.read_csv("out/results.csv").unit) == {"um"}


def test_compare():
    assert run("compare visit --truth truth --out study --runs 3 --cycles 5 --no-report").exit_code == 0
    assert len(pd.read_csv("study/runs.csv")) == 27
    assert nf.Settings.load("study/settings.json") == nf.Settings(method="bottomhat", cycles=5)


def test_a_broken_file_shows_in_the_exit_status():
    Path("visit/bad.png").touch()
    done = run("segment visit --out out")
    assert done.exit_code == 1
    assert "visit/bad.png: Cannot read" in done.stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("segment gone --out out", "Nothing is found"),
        ("segment visit --out out --clip 300", "clip cannot be 300"),
        ("segment visit --out visit/0.png/out", "Cannot use"),
        ("compare visit --out out --runs 1", "at least 2"),
        ("measure visit", "results folder"),
    ],
)
def test_bad_input_is_one_line(command, cause):
    done = run(command)
    assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
    assert not Path("out").exists()
