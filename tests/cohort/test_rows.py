"""No row is wrong in silence, and no bad input costs another's."""

import errno
import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from dicoms import write_dicom
from PIL import Image
from results import MASK, table

import napari_fundus as nf


def test_links_and_pipes_get_rows_of_their_own(visit):
    Path("visit/loop.png").symlink_to("loop.png")
    Path("visit/up").symlink_to("..")
    Path("visit/broken").symlink_to("nowhere")
    os.mkfifo("visit/pipe.jpg")
    nf.segment_files(visit, "results/out")
    assert set(table("results/out").query("status == 'error'").index) >= {
        "visit/broken",
        "visit/loop.png",
        "visit/pipe.jpg",
    }
    assert table("results/out").status["visit/2.png"] == "ok"


@pytest.mark.parametrize("code", [errno.ENOENT, errno.ENAMETOOLONG, errno.EINVAL])
def test_a_path_that_the_system_cannot_take_costs_one_row(visit, monkeypatch, code):
    replace = Path.replace

    def too_long(path, target):
        if target.name == "1.png.png":
            raise OSError(code, os.strerror(code))
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", too_long)
    assert nf.segment_files(visit, "out").counts == {"ok": 2, "error": 1}
    assert "too long" in table().message.iloc[1]


def test_a_bad_or_missing_truth_costs_the_scores_only(visit):
    nf.write_mask("truth/0.png", np.eye(300))
    Path("truth/1.png").unlink()
    assert "message column: 2" in repr(nf.segment_files(visit, "out", truth="truth", measure=True))
    rows = table()
    assert (set(rows.status), rows.density.notna().all(), rows.dice.notna().tolist()) == (
        {"ok"},
        True,
        [False, False, True],
    )
    assert "truth has shape (300, 300)" in rows.message.iloc[0]
    assert "no truth pairs" in rows.message.iloc[1]


@pytest.mark.parametrize("only_in_the_field", [False, True])
def test_an_inverted_edit_gets_no_figures(visit, small_phantoms, only_in_the_field):
    nf.segment_files(visit, "out", measure=True)
    nf.write_mask(
        MASK, ~nf.read_mask(MASK) & (nf.field_of_view(small_phantoms[0][0]) | (not only_in_the_field))
    )
    nf.measure_folder("out")
    assert (table().status.iloc[0], table().density.isna().iloc[0]) == ("error", True)
    assert "negative" in table().message.iloc[0]


def test_text_outside_the_field_stays_out_of_sheets_and_reports(visit, small_phantoms):
    named = cv2.putText(small_phantoms[0][0].copy(), "DOE", (2, 22), 0, 0.8, (255, 255, 255), 2)
    Image.fromarray(named).save("visit/0.png")
    nf.segment_files(visit, "out")
    assert nf.read_image("out/sheet/overlays/visit/0.png.jpg")[:26, :50].max() < 30
    for name, image in [("named", named), ("plain", small_phantoms[0][0])]:
        fov = [nf.field_of_view(small_phantoms[0][0])]
        nf.write_study(nf.compare_optimizers({"a": image}, runs=2, fovs=fov, field_diameter=300), name)
    plates = [nf.read_image(next(Path(name).rglob("*plate.jpg"))).astype(int) for name in ("named", "plain")]
    assert np.abs(np.subtract(*plates))[: len(plates[0]) // 4].max() < 90


@pytest.mark.parametrize(
    ("tags", "typed", "size", "remark"),
    [
        ({"PixelSpacing": [0.04, 0.04]}, None, 40, ""),
        ({"PixelSpacing": [0.04, 0.04]}, 40, 40, ""),
        ({"PixelSpacing": [0.04, 0.04]}, 30, 30, "overrides the image's own 40"),
        ({"PixelSpacing": [1, 1]}, None, None, "no eye fits"),
        ({"PixelSpacing": [0.18, 0.18]}, None, None, "no eye fits"),
        ({"PixelSpacing": [4e-5, 4e-5]}, None, None, "no eye fits"),
        ({}, 0.5, None, "no eye fits the typed"),
        ({"PixelSpacing": [0.04, 0.04], "ImagerPixelSpacing": [0.04, 0.04]}, None, None, "uncalibrated"),
        ({"PixelSpacing": [0.04, 0.04], "PixelSpacingCalibrationType": "NONE"}, None, None, "uncalibrated"),
        ({"PixelSpacing": [0.04, 0.05]}, 30, None, "not square"),
        ({"PixelAspectRatio": [4, 3]}, 30, None, "not square"),
    ],
)
def test_pixel_sizes(tmp_path, small_phantoms, tags, typed, size, remark):
    write_dicom(tmp_path / "a.dcm", small_phantoms[0][0], "RGB", ImageLaterality="L", **tags)
    nf.segment_files(tmp_path / "a.dcm", tmp_path / "out", measure=True, pixel_size_um=typed)
    row = table(tmp_path / "out").iloc[0]
    assert (row.unit == "um", row.side) == (size is not None, "left")
    assert row.pixel_size_um == pytest.approx(size or np.nan, nan_ok=True)
    assert remark in row.message if remark else not row.message


def test_millimetres_typed_for_micrometres_are_refused(visit):
    with pytest.raises(ValueError, match="not millimetres"):
        nf.segment_files(visit, "out", measure=True, pixel_size_um=0.024)


def test_a_later_input_gets_the_pixel_size_of_its_own_camera(visit):
    for number, site in enumerate("ab"):
        Path(site).mkdir()
        Path(f"visit/{number}.png").replace(f"{site}/first.png")
        nf.segment_files(site, "out", measure=True, pixel_size_um=30 + number)
    Path("a/later.png").write_bytes(Path("visit/2.png").read_bytes())
    nf.segment_files(["a", "visit"], "out")
    assert table().pixel_size_um.fillna(0).to_dict() == {
        "a/first.png": 30,
        "a/later.png": 30,
        "b/first.png": 31,
        "visit/2.png": 0,
    }
