import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dicoms import write_dicom
from PIL import Image
from results import table

import napari_fundus as nf
from napari_fundus.cohort.grades import Grade
from napari_fundus.cohort.reviewing import open_case, read_records
from napari_fundus.cohort.saving import Edit, redo_row, save_edit

ROWS = [
    ["Participant", "File", "pixel_size_um", "side"],
    ["Müller", "0.png", "20.5", "L"],
    ["=1", "VISIT\\1", "", "R"],
]


def lines(separator):
    rows = (separator.join(row) for row in ROWS)
    return "\r\n".join(row.replace("20.5", "20,5") if separator == ";" else row for row in rows) + "\r\n"


def opened(name="visit/0.png"):
    folder, records = read_records("out")
    return open_case(folder, next(one for one in records if one.source.name == name))


def test_a_measured_folder_holds_every_part_and_the_studys_outputs(visit, small_phantoms):
    nf.segment_files(visit, "out", measure=True, ruler="disc")
    eye, row = nf.analyze(small_phantoms[0][0], ruler="disc"), table().loc["visit/0.png"]
    assert (row.crae, row.side, row.unit) == (pytest.approx(eye.measures["crae"]), "left", "um (disc 1800)")
    assert np.allclose(json.loads(Path("out/eyes/visit/0.png.json").read_text())["disc"], eye.disc.outline)
    assert nf.evaluate(eye, nf.read_image("out/eyes/visit/0.png.png")).class_dice == 1
    segments, columns = (pd.read_csv(f"out/{name}.csv") for name in ("segments", "columns"))
    assert segments.query("file == 'visit/0.png'").width.tolist() == pytest.approx(
        eye.segments.width.tolist(), rel=1e-5
    )
    assert columns.column.tolist() == [*pd.read_csv("out/results.csv").columns, *segments.columns]
    assert columns.meaning.notna().all()
    methods, sheet = (
        Path("out", name).read_text(encoding="utf-8") for name in ("methods.md", "sheet/index.html")
    )
    assert all(
        words in methods
        for words in (nf.__version__, "Knudtson", "1,800 µm", "Of 3 photographs, 3 were used")
    )
    assert (sheet.count("<svg"), "http" in sheet) == (6, False)
    assert nf.segment_files(visit, "out").reused == 3


@pytest.mark.parametrize(
    "saved",
    [
        lines(",").encode("utf-8-sig"),
        ("sep=;\r\n" + lines(";") + ";;;\r\n").encode("cp1252"),
        lines("\t").encode("utf-16"),
        lines(",").replace("\r\n", "\r").encode(),
    ],
    ids=["utf-8", "semicolons", "unicode text", "old mac"],
)
def test_a_table_as_spreadsheets_save_it(visit, saved):
    Path("study.csv").write_bytes(saved)
    assert "1 photographs have no row in the table: visit/2.png" in str(
        nf.segment_files(visit, "out", table="study.csv")
    )
    nf.measure_folder("out")
    rows = table()
    assert (rows.Participant.tolist()[:2], rows.table_side.tolist()[:2]) == (["Müller", "'=1"], ["L", "R"])
    assert (rows.unit.tolist(), rows.pixel_size_um.iloc[0]) == (["um", "px", "px"], 20.5)


def test_photographs_that_swap_names_take_each_others_rows(visit):
    Path("study.csv").write_text("file,group\n0.png,a\n1.png,b\n2.png,c\n")
    nf.segment_files(visit, "out", table="study.csv")
    for old, new in ["0x", "10", "x1"]:
        Path(f"visit/{old}.png").rename(f"visit/{new}.png")
    nf.segment_files(visit, "out")
    assert table().group.tolist() == ["a", "b", "c"]


def test_rows_that_match_nothing_or_twice_are_reported_and_not_used(visit):
    Path("study.csv").write_text("file,group\n0.png,a\n0.png,b\n1.png,c\n9.png,d\n")
    said = str(nf.segment_files(visit, "out", table="study.csv"))
    assert "match no photograph: 9.png" in said
    assert "several rows in the table, and get none: visit/0.png" in said
    assert table().group.fillna("").tolist() == ["", "c", ""]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1x,2x\n", "No column"),
        ("file,pixel_size_um\n0.png,0.006\n", "millimetres"),
        ("file,a\n0.png,1,5\n", "more cells"),
    ],
)
def test_a_bad_table_stops_the_run_before_any_work(visit, text, cause):
    Path("study.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        nf.segment_files(visit, "out", table="study.csv")
    assert not Path("out").exists()


def test_colour_coded_truths_are_scored_by_class_and_a_wrong_side_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    true = nf.phantom_eye()
    Path("visit").mkdir()
    write_dicom("visit/a.dcm", true.image, "RGB", ImageLaterality="R")
    nf.write_classes("av/a.png", true)
    nf.segment_files("visit", "out", truth="av", measure=True)
    row, eye = table().iloc[0], nf.analyze(true.image)
    assert row.class_accuracy == pytest.approx(nf.evaluate(eye, true, eye).class_accuracy)
    assert (row.side, "looks like a left" in row.message) == ("right", True)


def test_a_graders_work_follows_its_photograph_everywhere(visit):
    nf.segment_files(visit, "out", measure=True)
    case, painted = opened(), nf.read_image("out/eyes/visit/0.png.png")[..., ::-1].copy()
    grade = replace(Grade().given("excluded", "one"), comment="<b>", landmarks={"fovea": [100, 200]})
    redo_row(case.folder, save_edit(case, Edit(grade=grade)).record.source.name)
    Image.fromarray(painted).save("out/eyes/visit/0.png.png")  # Red for blue, in a painting program.
    shutil.move(visit / "0.png", "away.png")
    nf.segment_files(visit, "out")
    assert not list(Path("out/eyes/visit").glob("0*"))
    shutil.move("away.png", visit / "back.png")
    nf.segment_files(visit, "out")
    Path(visit / "back.png").rename(visit / "renamed.png")
    nf.segment_files(visit, "out", threshold_shift=9, redo=True)
    row = table().loc["visit/renamed.png"]
    assert (row.verdict, row.edited, row.fovea_row) == ("excluded", True, 100)
    assert np.array_equal(nf.read_image("out/eyes/visit/renamed.png.png"), painted)
    assert row.vein_density == pytest.approx(case.eye.measures["artery_density"], rel=0.1)
    assert "Graders excluded 1 (\\<b\\>: 1)" in Path("out/methods.md").read_text(encoding="utf-8")
    assert "&lt;b&gt;" in Path("out/sheet/index.html").read_text(encoding="utf-8")


def test_two_graders_verdicts_are_both_kept(visit):
    nf.segment_files(visit, "out")
    first, second = opened(), opened()
    save_edit(first, Edit("one", grade=Grade().given("accepted", "one")))
    saved = save_edit(second, Edit("two", grade=Grade().given("excluded", "two")))
    assert "grades/visit/0.png-edited-1.json" in saved.grade.clashes[0]
    assert Grade.read(Path("out/grades/visit/0.png-edited-1.json")).verdict == "accepted"
