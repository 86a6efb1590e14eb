import errno
import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
from dicoms import PATIENT, write_dicom
from PIL import Image
from results import MASK, edit, table

import napari_fundus as nf


def test_rows_and_masks_are_those_of_the_functions(visit, small_phantoms):
    cohort = nf.segment_files(visit, "out", truth="truth")
    results = [nf.segment(image) for image, _ in small_phantoms]
    dice = [
        nf.evaluate(one.mask, truth, one.fov).dice
        for one, (_, truth) in zip(results, small_phantoms, strict=True)
    ]
    assert np.array_equal(nf.read_mask(MASK), results[0].mask)
    assert table().dice.tolist() == pytest.approx(dice)
    assert (cohort.counts, cohort.region, cohort.scores["dice"]) == (
        {"ok": 3},
        "field of view",
        pytest.approx(np.mean(dice)),
    )
    sheet = Path("out/sheet/index.html").read_text()
    assert (
        np.argsort([sheet.index(f"<b>visit/{n}.png") for n in range(3)]).tolist() == np.argsort(dice).tolist()
    )
    assert nf.segment_files(visit, "out", whole_image=True).region == "whole image"


def test_every_input_gets_a_row(visit):
    (visit / "=broken & cut.jpg").write_bytes(b"\xff\xd8 no")
    Image.new("RGB", (200, 200)).save(visit / "blank.png")
    shutil.copy("truth/0.png", visit / "a mask.png")
    shutil.copy(visit / "0.png", visit / "0.jpg")
    shutil.copy(visit / "1.png", "=SUM(1) é.png")
    (visit / "notes.txt").touch()
    cohort = nf.segment_files([visit, "=SUM(1) é.png"], "out")
    assert cohort.counts == {"ok": 5, "error": 2, "skipped": 1}
    assert cohort.passed_over == {".txt": 1}
    rows = table()
    assert "blank" in rows.message["visit/blank.png"]
    assert rows.status["'=SUM(1) é.png"] == "ok"
    assert rows["mask"].nunique() == 5
    assert "broken &amp; cut" in Path("out/sheet/index.html").read_text(encoding="utf-8")


def test_a_rerun_redoes_only_what_changed_and_ignores_our_outputs(visit):
    nf.segment_files(visit, "visit/out")
    assert nf.segment_files(visit, "visit/out").reused == 3
    shutil.copy(visit / "1.png", visit / "0.png")
    (visit / "2.png").unlink()
    assert nf.segment_files(visit, "visit/out").reused == 1
    assert np.array_equal(*(nf.read_mask(f"visit/out/masks/visit/{n}.png.png") for n in (0, 1)))
    assert table("visit/out").index.tolist() == ["visit/0.png", "visit/1.png"]


def test_an_edited_mask_is_kept_and_rescored(visit):
    nf.segment_files(visit, "out", truth="truth")
    before, edited = table().dice.iloc[0], edit()
    nf.segment_files(visit, "out", truth="truth")
    assert table().edited.tolist() == [True, False, False]
    assert table().dice.iloc[0] < before
    Path("out/records.sqlite").unlink()  # As if a kill had lost the records.
    nf.segment_files(visit, "out")
    assert table().edited.tolist() == [True, False, False]
    assert np.array_equal(nf.read_mask(MASK), edited)


def test_notes_in_the_table_are_kept(visit):
    nf.segment_files(visit, "out")
    Path("out/results.csv").write_text("my notes")
    nf.segment_files(visit, "out")
    nf.segment_files(visit, "out")
    assert [path.read_text() for path in Path("out").glob("results-*.csv")] == ["my notes"]
    assert len(table()) == 3


def test_nothing_mixes_into_a_folder(visit):
    nf.segment_files(visit, "out")
    with pytest.raises(ValueError, match="method network, not ridge"):
        nf.segment_files(visit, "out", method="ridge")
    Path("other/visit").mkdir(parents=True)
    shutil.copy(visit / "1.png", "other/visit/0.png")
    with pytest.raises(ValueError, match="share the output name"):
        nf.segment_files("other/visit", "out")
    description = Path("out/napari-fundus.json")
    stored = json.loads(description.read_text())
    description.write_text(json.dumps(stored | {"networks": {"vessels": "older"}}))
    with pytest.raises(ValueError, match=r"another release's weights.*--redo"):
        nf.segment_files(visit, "out")
    assert nf.measure_folder("out").counts == {"ok": 3}  # It still opens.
    description.write_text(json.dumps(stored | {"format_version": 3}))
    with pytest.raises(ValueError, match="format version 3"):
        nf.measure_folder("out")


def test_a_full_disk_stops_the_run_and_it_resumes(visit, monkeypatch):
    replace = Path.replace

    def full(path, target):
        if target.name == "1.png.png":
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", full)
        with pytest.raises(OSError, match="No space"):
            nf.segment_files(visit, "out")
    assert nf.segment_files(visit, "out").reused == 1
    nf.segment_files(visit, "unbroken")
    pd.testing.assert_frame_equal(table(), table("unbroken"))
    assert not list(Path("out").rglob(".partial*"))


def test_a_finished_cohort_is_measured_without_segmenting(visit, small_phantoms):
    image = small_phantoms[0][0]
    write_dicom(visit / "eye.dcm", image, "RGB", spacing=(0.02, 0.02))
    Image.fromarray(cv2.GaussianBlur(image, (0, 0), 3) // 4).save(visit / "poor.png")
    nf.segment_files(visit, "out")
    written = MASK.stat().st_mtime_ns
    nf.measure_folder("out")
    rows, result = table(), nf.segment(image)
    assert MASK.stat().st_mtime_ns == written
    assert rows.unit.tolist() == ["px", "px", "px", "um", "px"]
    assert rows.length.iloc[[0, 3]].tolist() == pytest.approx(
        nf.analyze(result).measures["length"] * np.array([1, 20])
    )
    assert rows.poor_quality.tolist() == rows.width.isna().tolist() == [False] * 4 + [True]
    assert "confidence is low" in rows.message.iloc[-1]
    assert not any(PATIENT.encode() in path.read_bytes() for path in Path("out").rglob("*") if path.is_file())


def test_bottomhat_masks_are_measured_only_once_edited(visit):
    nf.segment_files(visit, "out", method="bottomhat", measure=True)
    assert table().density.isna().all()
    assert table().message.str.contains("fixed share").all()
    edit()
    nf.measure_folder("out")
    assert table().density.notna().tolist() == [True, False, False]


def test_masks_that_are_missing_inverted_or_left_unsaid(visit):
    nf.write_mask("fov/0.png", np.tri(320))
    nf.write_mask("truth/1.png", ~nf.read_mask("truth/1.png"))
    assert nf.segment_files(visit, "out", truth="truth", fov="fov").unpaired == {"fov": 2}
    assert "mostly lit" in table().message.iloc[1]
    before = MASK.read_bytes()
    nf.segment_files(visit, "out", measure=True)
    assert MASK.read_bytes() == before


def test_a_users_own_masks_folder_is_not_written_to(visit):
    Path("truth").rename("masks")
    with pytest.raises(ValueError, match="not ours"):
        nf.segment_files(visit, ".", truth="masks")
