"""A photograph is known by its content, and no edit is lost or measured on another eye."""

import shutil
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from results import MASK, edit, holds, is_kept, table

import napari_fundus as nf
from napari_fundus import networks
from napari_fundus.cohort.reviewing import open_case, read_records
from napari_fundus.cohort.saving import Edit, save_edit
from napari_fundus.networks import runtime


@pytest.fixture
def edited(visit):
    """The edited mask of visit/0.png, in a finished folder."""
    nf.segment_files(visit, "out", truth="truth", measure=True)
    mask = edit()
    nf.segment_files(visit, "out")
    return mask


def swap(first, second):
    shutil.move(first, "between")
    shutil.move(second, first)
    shutil.move("between", second)


def test_a_second_drive_never_replaces_the_first(edited):
    Path("other/visit").mkdir(parents=True)
    shutil.copy("visit/1.png", "other/visit/0.png")
    shutil.move("visit", "unplugged")
    with pytest.raises(ValueError, match="another photograph"):
        nf.segment_files("other/visit", "out")
    nf.segment_files("other", "out")
    assert {"visit/0.png", "visit/2.png", "other/visit/0.png"} <= set(table().index)
    assert holds(MASK, edited)


@pytest.mark.parametrize("name", ["0.png", "new.png"])
def test_a_second_drive_at_the_same_path_costs_the_first_nothing(edited, name):
    shutil.move("visit", "unplugged")
    Path("visit").mkdir()
    Image.fromarray(nf.read_image("unplugged/1.png")[::-1]).save(f"visit/{name}")
    for _ in range(2):
        with pytest.raises(ValueError, match="another drive") if name == "0.png" else nullcontext():
            nf.segment_files("visit", "out")
    assert {"visit/0.png", "visit/1.png", "visit/2.png"} <= set(table().query("status == 'ok'").index)
    assert holds(MASK, edited)


def test_a_folder_given_through_its_parent_is_not_listed_twice(edited):
    Path("study").mkdir()
    shutil.move("visit", "study")
    nf.segment_files("study/visit", "out")
    assert nf.segment_files("study", "out").reused == 3
    assert table().edited.to_dict() == {f"study/visit/{number}.png": number == 0 for number in range(3)}


def test_an_edit_leaves_with_its_photograph_and_comes_back_with_it(edited):
    shutil.move("visit/0.png", "away.png")
    Image.fromarray(nf.read_image("visit/1.png")[::-1]).save("visit/0.png")
    nf.measure_folder("out")
    assert table().status.iloc[0] == "error"
    assert table().density.isna().iloc[0]
    nf.segment_files("visit", "out")
    assert not table().edited.any()
    assert "kept-edits" in table().message.iloc[0]
    assert is_kept(edited)
    shutil.move("away.png", "visit/back.png")
    nf.segment_files("visit", "out")
    assert table().query("edited").index.tolist() == ["visit/back.png"]
    assert holds("out/masks/visit/back.png.png", edited)


def test_two_files_that_swap_names_swap_edits(edited):
    second = edit("out/masks/visit/1.png.png", row=200)
    swap("visit/0.png", "visit/1.png")
    nf.segment_files("visit", "out", workers=2)
    assert holds(MASK, second)
    assert holds("out/masks/visit/1.png.png", edited)


def test_new_metadata_is_the_same_photograph(edited):
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", "anonymised")
    Image.fromarray(nf.read_image("visit/0.png")).save("visit/0.png", pnginfo=text)
    nf.segment_files("visit", "out")
    assert (table().edited.iloc[0], table().message.iloc[0]) == (True, "")


def test_renamed_inputs_keep_their_rows_without_new_work(edited):
    before = table()
    shutil.move("visit/2.png", "visit/z.png")
    shutil.move("visit", "baseline")
    assert nf.segment_files("baseline", "out").reused == 3
    assert table().index.tolist() == ["baseline/0.png", "baseline/1.png", "baseline/z.png"]
    assert table().dice.tolist() == before.dice.tolist()
    assert holds("out/masks/baseline/0.png.png", edited)
    assert not list(Path("out").rglob("visit"))


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_project_that_is_moved_or_copied_uses_its_own_files(edited, carry):
    for part in ("visit", "truth", "out"):
        carry(part, f"elsewhere/{part}")
    assert nf.measure_folder("elsewhere/out").reused == 3
    rows = table("elsewhere/out")
    assert all("elsewhere" in path for path in [*rows.source, *rows.truth])
    assert rows.dice.notna().all()


def test_a_copied_project_follows_its_own_changes(edited):
    for part in ("visit", "truth", "out"):
        shutil.copytree(part, f"copy/{part}")
    nf.write_mask("copy/truth/0.png", edited)
    Path("copy/visit/2.png").unlink()
    nf.segment_files("copy/visit", "copy/out")
    assert (len(table("copy/out")), table("copy/out").dice.iloc[0]) == (2, 1)


@pytest.mark.parametrize("place", ["renamed", "moved/visit"])
def test_a_folder_that_is_renamed_and_changed_at_once(edited, place):
    shutil.move("visit", "between")
    shutil.copytree("between", place)
    Image.fromarray(nf.read_image("between/0.png")).save(f"{place}/0.png", compress_level=1)
    Image.fromarray(nf.read_image("between/2.png")[::-1]).save(f"{place}/2.png")
    nf.segment_files(place, "out")
    assert table().edited.tolist() == [True, False, False]
    assert table().dice.notna().tolist() == [True, True, False]


def test_colouring_a_mask_is_an_edit(visit):
    nf.segment_files(visit, "out")
    coloured = nf.read_mask(MASK)[..., None] * np.where(np.tri(320)[..., None], [255, 0, 0], [0, 0, 255])
    Image.fromarray(coloured.astype(np.uint8)).save(MASK)
    nf.segment_files(visit, "out", threshold_shift=30, redo=True)
    assert table().edited.iloc[0]
    assert np.array_equal(nf.read_image(MASK), coloured)


def test_an_open_edit_is_saved_for_its_photograph_whatever_it_is_now_called(visit):
    nf.segment_files(visit, "out")
    folder, (record, *_) = read_records("out")
    case = open_case(folder, record)
    shutil.move(visit, "renamed")
    nf.segment_files("renamed", "out")
    saved = save_edit(case, Edit(labels=case.labels[::-1].copy())).record
    assert saved.source.name == record.source.name.replace("visit", "renamed")
    assert holds(f"out/masks/{saved.source.name}.png", case.labels[::-1])


def test_results_that_move_alone_still_find_their_inputs(edited):
    Path("deep/er").mkdir(parents=True)
    shutil.move("out", "deep/er/out")
    assert nf.measure_folder("deep/er/out").counts == {"ok": 3}


def test_a_deleted_input_leaves_its_edit_and_no_picture(edited):
    for name in ("0.png", "1.png"):
        Path("visit", name).unlink()
    nf.segment_files("visit", "out")
    assert table().index.tolist() == ["visit/2.png"]
    assert [path.name for folder in ("masks", "sheet") for path in Path("out", folder).rglob("?.png.*")] == [
        "2.png.png",
        "2.png.jpg",
    ]
    assert is_kept(edited)


def test_an_unplugged_drive_is_no_deleted_input(visit):
    Path("drive").mkdir()
    shutil.move("visit/0.png", "drive/0.png")
    Path("visit/linked").symlink_to("../drive")
    nf.segment_files(visit, "out", measure=True)
    shutil.move("drive", "unplugged")
    nf.segment_files(visit, "out")
    nf.measure_folder("out")
    assert table().loc["visit/linked/0.png", "density"] > 0
    assert Path("out/masks/visit/linked/0.png.png").exists()
    shutil.move("unplugged", "drive")
    assert nf.segment_files(visit, "out").reused == 3
    assert len(table()) == 3


def test_redo_remakes_the_whole_folder_and_keeps_every_edit(edited, small_phantoms):
    with pytest.raises(ValueError, match="--redo"):
        nf.segment_files("visit", "out", threshold_shift=40)
    shutil.copy("visit/2.png", "new.png")
    nf.segment_files("new.png", "out", threshold_shift=40, redo=True)
    assert holds(MASK, edited)
    assert holds("out/masks/visit/1.png.png", nf.segment(small_phantoms[1][0], threshold_shift=40).mask)
    assert table().query("edited").index.tolist() == ["visit/0.png"]
    assert nf.segment_files("visit", "out", threshold_shift=40).reused == 3


def test_a_mask_whose_record_a_kill_lost_is_not_taken_for_an_edit(edited, small_phantoms):
    shutil.copy("out/records.sqlite", "before")
    nf.segment_files("visit", "out", threshold_shift=40, redo=True)
    shutil.copy("before", "out/records.sqlite")
    nf.segment_files("visit", "out", redo=True)
    assert table().edited.tolist() == [True, False, False]
    assert holds("out/masks/visit/1.png.png", nf.segment(small_phantoms[1][0]).mask)


def test_another_network_in_the_package_blocks_no_folder(edited, tmp_path, monkeypatch):
    shutil.copytree(runtime.WEIGHTS, tmp_path / "weights")
    (tmp_path / "weights/another.onnx").write_bytes(b"new")
    monkeypatch.setattr(runtime, "WEIGHTS", tmp_path / "weights")
    for network in (networks.FIELD, networks.VESSELS):
        monkeypatch.delitem(vars(network), "fingerprint")  # As in a new process.
    assert nf.segment_files("visit", "out").reused == 3
