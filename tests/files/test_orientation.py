from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from results import table

import napari_fundus as nf


def as_a_viewer_shows(path):
    return np.array(ImageOps.exif_transpose(Image.open(path)))


def save(path, pixels, orientation=1):
    tags = Image.Exif()
    tags[274] = orientation
    Path(path).parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path, exif=tags, quality=95)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("rows", [300, 320])
def test_masks_truths_and_photographs_line_up(tmp_path, monkeypatch, small_phantoms, orientation, rows):
    monkeypatch.chdir(tmp_path)
    image, truth = (picture[:rows] for picture in small_phantoms[0])
    save("tagged.png", truth, orientation)
    for name in ("stored", "tagged", "upright"):
        save(f"v/{name}.jpg", image, orientation)
    save("truth/stored.png", truth)
    save("truth/tagged.png", truth, orientation)
    save("truth/upright.png", as_a_viewer_shows("tagged.png"))
    nf.segment_files("v", "out", truth="truth", fov=None)

    result = nf.segment(nf.read_photograph("v/stored.jpg"))
    assert table().dice.tolist() == pytest.approx([nf.evaluate(result.mask, truth, result.fov).dice] * 3)
    save("expected.png", result.mask, orientation)
    nf.write_mask("by hand.png", result)
    for path in ("out/masks/v/stored.jpg.png", "by hand.png"):
        assert np.array_equal(np.array(Image.open(path)) > 0, result.mask)  # As napari shows it.
        assert np.array_equal(as_a_viewer_shows(path) > 0, as_a_viewer_shows("expected.png"))

    # A painting program turns the mask upright, and saves it so.
    save("out/masks/v/stored.jpg.png", as_a_viewer_shows("tagged.png"))
    nf.segment_files("v", "out")
    assert (table().edited.tolist(), table().dice.iloc[0]) == ([True, False, False], 1)
