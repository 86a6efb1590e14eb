"""What release 0.1.0 stored opens whole."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from results import edit, holds, table

import napari_fundus as nf
from napari_fundus.cohort.reviewing import open_case, read_records
from napari_fundus.cohort.saving import redo_row

STORED = Path(__file__).parents[1] / "stored/format-1"
EDIT = "results/masks/visit/1.png.png"


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "project"))


def masks(project):
    return {path.name: path.read_bytes() for path in Path(project, "results/masks").rglob("*.png")}


def test_the_settings_file():
    assert nf.Settings.load("settings.json") == nf.Settings(threshold_shift=-10, min_speck=20)


def test_every_row_is_there_to_review():
    folder, records = read_records("results")
    old, new = table(STORED / "results"), pd.DataFrame([one.row() for one in records]).set_index("file")
    kept = old.columns.drop(["number", "source", "truth", "fov"])
    pd.testing.assert_frame_equal(new.loc[old.index, kept], old[kept], check_dtype=False)
    assert json.loads(Path("results/napari-fundus.json").read_text())["format_version"] == 2
    for record in records[1:]:
        case = open_case(folder, record)
        assert holds(f"results/masks/{record.source.name}.png", case.labels)
        assert case.truth is not None


def test_it_is_measured_with_the_masks_that_it_has():
    assert nf.measure_folder("results").counts == {"ok": 3}
    old, new = (table(project / "results").iloc[:3] for project in (STORED, Path()))
    assert masks(".") == masks(STORED)
    assert (new.edited.tolist(), set(new.unit)) == ([False, True, False], {"um"})
    assert new.tortuosity.between(1, 1.02).all()
    for name in ("dice", "quality"):
        assert new[name].tolist() == pytest.approx(old[name].tolist(), rel=0.015)


def test_old_measures_are_marked_once_they_stand_beside_new_ones():
    folder, records = read_records("results")
    redo_row(folder, records[1].source.name)
    rows = table("results").query("status == 'ok'")
    assert rows.message.str.contains("earlier release").sum() == 2


@pytest.mark.parametrize("inputs", ["visit", "renamed"])
def test_redo_brings_it_to_the_new_weights_with_its_edit(inputs):
    Path("visit").rename(inputs)
    with pytest.raises(ValueError, match=r"weights.*--redo"):
        nf.segment_files(inputs, "results", settings="settings.json")
    nf.segment_files(inputs, "results", settings="settings.json", fov="fov", redo=True)
    rows = table("results").query("status == 'ok'")
    assert (rows.edited.tolist(), set(rows.unit)) == ([False, True, False], {"um"})
    assert rows.confidence.notna().all()
    assert holds(EDIT.replace("visit", inputs), nf.read_mask(STORED / EDIT))


def test_an_edit_outlives_a_change_of_its_field_of_view():
    edited = edit("results/masks/visit/2.png.png")
    nf.write_mask("other/2.png", np.tri(320))
    nf.segment_files("visit", "results", fov="other", redo=True)
    assert holds("results/masks/visit/2.png.png", edited)


@pytest.mark.parametrize("records_done", [0, 2])
def test_a_kill_in_the_migration_spoils_nothing(records_done):
    script = f"""
import os, itertools, napari_fundus as nf
from napari_fundus.cohort.ledger import Ledger
insert, calls = Ledger._insert, itertools.count()
Ledger._insert = lambda *arguments: os._exit(9) if next(calls) == {records_done} else insert(*arguments)
nf.measure_folder("results")
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    nf.measure_folder("results")
    assert table("results").edited.tolist()[:3] == [False, True, False]
    assert masks(".") == masks(STORED)
