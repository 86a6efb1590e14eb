import subprocess
import sys

import cv2
import numpy as np
import pytest
from mishaps import MISHAPS, blurred
from skimage import data
from skimage.measure import label
from skimage.morphology import black_tophat, disk

import napari_fundus as nf

METHODS = ["bottomhat", "ridge", "network"]
ROWS, COLUMNS = np.mgrid[:640, :640]
AWAY = np.hypot(ROWS - 319.5, COLUMNS - 319.5) / 300
DISC = AWAY < 1


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize("method", METHODS)
def test_finds_the_phantoms_vessels(photo, truth, method):
    result = nf.segment(photo, method=method)
    assert nf.evaluate(result.mask, truth).dice > 0.85
    assert result.mask.dtype == result.fov.dtype == bool
    assert result.enhanced.dtype == np.float32
    assert 0 == result.enhanced.min() < result.enhanced.max() <= 1
    assert not result.enhanced[~result.fov].any()
    assert np.array_equal(result.enhanced, nf.enhance(photo, method=method))
    assert (result.settings.method, result.version) == (method, nf.__version__)


def test_the_bottom_hat_is_scikit_images(photo):
    stages = nf.preprocess(photo, method="bottomhat", field_diameter=540).stages()
    theirs = black_tophat(photo[..., 1], disk(7))
    assert np.abs(255 * stages["response"] - theirs)[AWAY < 0.9].mean() < 0.3
    assert np.allclose(255 * stages["band"], photo[..., 1])
    assert np.mean(stages["corrected"][DISC] == 1) == pytest.approx(0.04, abs=0.006)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [1, 2.3])
def test_the_number_type_does_not_matter(photo, method, size):
    photo = cv2.resize(photo, None, fx=size, fy=size)
    wide, mask = photo.astype(np.uint16), nf.segment(photo, method).mask
    for copy in (
        wide * 257,
        wide * 16,
        photo / 255,
        photo.astype(">i4"),
        np.dstack([photo, 0 * photo[..., 0] + 255]),
    ):
        assert np.mean(nf.segment(copy, method).mask == mask) > 0.999


@pytest.mark.parametrize("method", METHODS)
def test_sizes_follow_the_eye(photo, method):
    large = nf.segment(cv2.resize(photo, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC), method)
    shrunk = large.mask.reshape(640, 4, 640, 4).mean(axis=(1, 3)) > 0.5
    assert large.field_diameter == pytest.approx(2400, rel=0.01)
    scores = nf.evaluate(shrunk, nf.segment(photo, method).mask)
    assert scores.cl_dice > 0.9
    # The network's widths depend on the resolution, as its model card says.
    assert scores.dice > (0.75 if method == "network" else 0.9)


@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_field_of_view_survives(photo, mishap):
    spoilt, move = MISHAPS[mishap](photo, DISC)
    assert iou(nf.field_of_view(spoilt), move(DISC)) > 0.98


def test_a_photograph_pasted_on_a_page(photo):
    margins = ((70, 300), (200, 40))
    assert (
        iou(nf.field_of_view(np.pad(photo, (*margins, (0, 0)), constant_values=255)), np.pad(DISC, margins))
        > 0.98
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("surround", "softness"), [(0, 0), (255, 0), (0, 2), (255, 2)])
def test_the_rim_is_no_vessel(photo, truth, method, surround, softness):
    image = np.where(DISC[..., None], photo, np.uint8(surround))
    mask = nf.segment(blurred(image, DISC, softness) if softness else image, method).mask
    far_from_vessels = cv2.dilate(truth.astype(np.uint8), disk(6)) == 0
    assert mask[(np.abs(AWAY - 1) < 0.03) & far_from_vessels].mean() < 0.02


def test_polarity_is_found_and_can_be_set(photo, truth):
    negative = (255 - photo[..., 1]) * DISC
    for image in (negative, np.dstack([negative] * 3)):
        result = nf.segment(image)
        assert result.polarity == "bright"
        assert nf.evaluate(result.mask, truth).dice > 0.85
    assert nf.evaluate(nf.segment(negative, polarity="dark").mask, truth).dice < 0.5


def test_a_painted_field_limits_the_mask_but_not_the_size(photo, result):
    painted = (COLUMNS < 300) & (AWAY < 0.6)
    limited = nf.segment(photo, fov=painted)
    assert np.array_equal(limited.fov, painted)
    assert limited.field_diameter == result.field_diameter
    assert not limited.mask[~painted].any()
    assert iou(limited.mask, result.mask & painted) > 0.95


def test_specks_go(photo):
    def smallest(**settings):
        return np.bincount(
            label(nf.segment(photo, "bottomhat", clip=85, field_diameter=540, **settings).mask).ravel()
        ).min()

    assert smallest(min_speck=0) == 1
    assert smallest() >= 30


def test_shifting_a_result_is_segmenting_with_that_shift(photo, result):
    more, fewer = result.shifted(-60), result.shifted(60)
    assert more.mask.sum() > result.mask.sum() > fewer.mask.sum()
    assert np.array_equal(more.mask, nf.segment(photo, settings=more.settings).mask)


def test_quality_falls_with_blur_and_darkness():
    retina = nf.retina()
    fov, figure = nf.field_of_view(retina), lambda image: nf.segment(image, "bottomhat").quality
    assert 1 > figure(retina) > figure(blurred(retina, fov, 1)) > figure(blurred(retina, fov, 3)) > 0
    assert figure(retina) > figure(retina // 2) > figure(retina // 4)
    assert figure(retina) == pytest.approx(figure(retina.astype(np.uint16) * 16), abs=0.01)


def test_a_poor_retina_is_not_refused():
    retina = nf.retina()
    assert nf.segment(blurred(retina, nf.field_of_view(retina), 6) // 5).quality < 0.2


def test_a_round_red_field_is_not_refused_for_looking_odd():
    image, clean = nf.retina(), nf.segment(nf.retina()).mask
    for place in np.random.default_rng(0).integers(300, 1000, (25, 2)):
        cv2.rectangle(image, place, place + 110, (255, 230, 150), -1)
    assert nf.evaluate(nf.segment(image), clean, (image == nf.retina()).all(axis=2)).dice > 0.85


NOISE = np.random.default_rng(0).normal(size=(640, 640, 3))
ORANGE = DISC[..., None] * np.array([200.0, 90, 40])
NO_RETINA = {
    "noise": 128 + 30 * NOISE,
    "flat disc": ORANGE,
    "shaded disc": ORANGE * (1 - 0.4 * AWAY[..., None] ** 2),
    "noisy disc": ORANGE + 4 * NOISE * DISC[..., None],
    "gradient": COLUMNS / 3,
    "astronaut": data.astronaut(),
    "astronaut in a disc": cv2.resize(data.astronaut(), (640, 640)) * DISC[..., None],
    "gravel": data.gravel(),
    "motorcycle": data.stereo_motorcycle()[0],
}


@pytest.mark.parametrize("name", NO_RETINA)
def test_no_retina_is_refused_unless_a_field_is_given(name):
    image = NO_RETINA[name].clip(0, 255).astype(np.uint8)
    with pytest.raises(ValueError, match="no retina"):
        nf.segment(image)
    assert nf.segment(image, fov=np.ones(image.shape[:2])).mask.shape == image.shape[:2]


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (np.zeros_like, {}, "blank"),
        (lambda photo: photo[:20, :20], {}, "too small"),
        (lambda photo: np.where(photo > 200, np.nan, photo), {}, "NaN"),
        (lambda photo: photo[..., 1] > 80, {}, "is a mask"),
        (lambda photo: np.stack([photo] * 2), {}, r"shape \(2, 640, 640, 3\)"),
        (lambda photo: "eye.png", {}, "read_image"),
        (lambda photo: np.broadcast_to(np.uint8(1), (9000, 9000)), {}, "80 megapixels"),
        (lambda photo: photo * [1, 0, 1], {}, "green band is blank"),
        (np.copy, {"fov": np.ones((5, 6))}, r"\(5, 6\).*\(640, 640\)"),
        (np.copy, {"fov": np.zeros((640, 640))}, "empty"),
        (np.copy, {"method": "frangi"}, "frangi"),
        (np.copy, {"radios": 3}, "no setting 'radios'"),
    ],
)
def test_bad_input_names_its_cause(photo, spoil, options, cause):
    with pytest.raises(ValueError, match=cause):
        nf.segment(spoil(photo), **options)


def test_segmenting_loads_nothing_heavy():
    code = "import sys, napari_fundus as nf; nf.segment(nf.phantom()[0]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "onnxruntime" in loaded
    assert not {"napari", "qtpy", "pandas", "matplotlib", "scipy", "torch"}.intersection(loaded)
