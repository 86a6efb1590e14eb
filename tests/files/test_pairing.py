from pathlib import Path

import pytest

import napari_fundus as nf


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(*names):
        for path in map(Path, names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()

    return make


def truths(*arguments):
    return {
        one.name: one.truth and Path(one.truth).relative_to(Path.cwd()).as_posix()
        for one in nf.find_images(*arguments)
    }


@pytest.mark.parametrize(
    "pairs",
    [
        {"01_test.tif": "01_manual1.gif", "21_training.tif": "21_training_mask.gif"},
        {"im0001.ppm.gz": "im0001.ah.ppm.gz", "im0002.ppm": "im0002.vk.pgm"},
        {"Image_01L.jpg": "Image_01L_1stHO.png", "Image_01R.jpg": "Image_01R_1stHO.png"},
        {"01_dr.JPG": "01_dr.tif", "01_g.jpg": "01_g_mask.tif", "01_h.jpg": None},
        {"1_A.png": "1_A.png", "1_D.png": "1_D.png", "11_A.png": "11_A.png"},
        {"1.jpg": None, "11.jpg": "11.png", "2.jpg": "mask_2.png", "2_b.jpg": "2_b.png"},
        {"1.1.jpg": "1.1.png", "1-1.jpg": None, "2.jpg": "labels-ah/2.png"},
        {"a.jpg": "a.jpg.png", "a.png": "a.png.png"},
        {"x/a.jpg": "x/a.png", "y/a.jpg": "y/a.png", "z/a.jpg": None},
        {"p/1/a.jpg": "p/1/a.png", "p/2/a.jpg": "p/2/a.png", "q/1/a.jpg": "q/1/a.png"},
    ],
)
def test_names_pair(files, pairs):
    files(*(f"in [1]/{name}" for name in pairs), *(f"gt/{name}" for name in pairs.values() if name))
    assert truths("in [1]", "gt") == {
        f"in [1]/{image}": truth and f"gt/{truth}" for image, truth in pairs.items()
    }


def test_another_photographs_mask_does_not_pair(files):
    files(
        "in/a.jpg",
        "in/b.jpg",
        "gt/a_2.png",
        "gt/a_visit2.png",
        "gt/a_left.png",
        "gt/a_left_mask.png",
        "gt/b.png",
    )
    assert truths("in", "gt") == {"in/a.jpg": None, "in/b.jpg": "gt/b.png"}


def test_another_patients_mask_does_not_pair(files):
    files(
        "in/p2/eye.jpg",
        "in/p4/eye.jpg",
        "in/ann/a.jpg",
        "gt/ann/a.png",
        "gt/bo/a.png",
        *(f"gt/p{n}/eye.png" for n in "123"),
    )
    assert truths("in", "gt") == {
        "in/ann/a.jpg": "gt/ann/a.png",
        "in/p2/eye.jpg": "gt/p2/eye.png",
        "in/p4/eye.jpg": None,
    }


@pytest.mark.parametrize(
    ("photograph", "mask"),
    [
        ("north/OD.jpg", "south/OD.png"),
        ("P1/baseline/OD.jpg", "P1/followup/OD.png"),
        ("P1/followup/OD.jpg", "P1/OD.png"),
        ("P1/OS/a.jpg", "P1/OD/a.png"),
        ("1/2/a.jpg", "2/1/a.png"),
        ("JS/OD.jpg", "AH/OD.png"),
        ("images1/a.jpg", "labels2/a.png"),
        ("a.jpg", "later/a.png"),
        ("P1.jpg", "P1_LE.png"),
        ("P1.jpg", "P1_followup_mask.png"),
        ("P1.jpg", "P1_mask_2.png"),
        ("P1.jpg", "later_P1.png"),
        ("P1_left.jpg", "P1.png"),
        ("1.2.840.1", "1.2.840.2.png"),
    ],
)
def test_only_decoration_may_differ(files, photograph, mask):
    files("in/z.jpg", "gt/z.png", f"in/{photograph}", f"gt/{mask}")
    Path("in", photograph).write_bytes(bytes(128) + b"DICM")
    assert truths("in", "gt") == {f"in/{photograph}": None, "in/z.jpg": "gt/z.png"}


def test_decoration_in_folders_and_in_a_glob(files):
    files("s/P1/images/a.jpg", "s/P1/2nd_manual/a.png", "s/P2/images/a.jpg", "s/P2/2nd_manual/a_anna.png")
    assert list(truths("s", "s/*/2nd_manual").values()) == ["s/P1/2nd_manual/a.png", None]
    assert list(truths("s/P2/images", "s/*/*/*_anna.png").values()) == ["s/P2/2nd_manual/a_anna.png"]


def test_a_flat_folder_with_two_observers(files):
    files("c/Image_01L.jpg", "c/Image_01L_1stHO.png", "c/Image_01L_2ndHO.png")
    with pytest.raises(ValueError, match=r"Two masks fit.*\*_1stHO\.png"):
        truths("c", "c/*.png")
    with pytest.raises(ValueError, match="glob"):
        truths("c", "c")
    assert truths("c/*.jpg", "c/*_1stHO.png") == {"Image_01L.jpg": "c/Image_01L_1stHO.png"}
    assert "c/Image_01L_1stHO.png" not in truths("c", "c/*_1stHO.png")


def test_what_is_an_input(files):
    files("in/a.jpg", "in/.b.jpg", "in/.git/c.jpg", "in/notes.txt", "in/deep/d.HEIC")
    assert list(truths(["in", "in/a.jpg"])) == ["in/a.jpg", "in/deep/d.HEIC"]


def test_refusals(files):
    files("x/v/a.jpg", "y/v/a.jpg", "gt/a.png", "other/b.png")
    for arguments, cause in [
        ((["x/v", "y/v"],), "share the output name v/a.jpg"),
        ((["x", "y"], "gt"), "fits both"),
        (("x", "other"), "No truth mask"),
        (("gone",), "Nothing is found"),
    ]:
        with pytest.raises(ValueError, match=cause):
            truths(*arguments)
