from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from dicoms import write_dicom
from pydicom import dcmread, uid

import napari_fundus as nf

RGB = np.random.default_rng(0).integers(0, 256, (7, 9, 3), np.uint8).repeat(10, 0).repeat(10, 1)
GREY = np.ascontiguousarray(RGB[..., 0])
DEEP = GREY.astype(np.uint16) * 16 + 5


def lossless(pixels, **options):
    return imagecodecs.jpeg8_encode(pixels, lossless=True, predictor=1, **options)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.dcm"


@pytest.mark.parametrize(
    ("pixels", "bits", "stream", "syntax"),
    [
        (GREY, 8, lossless(GREY), uid.JPEGLosslessSV1),
        (RGB, 8, lossless(RGB, colorspace="RGB", outcolorspace="RGB"), uid.JPEGLosslessSV1),
        (DEEP, 12, lossless(DEEP, bitspersample=12), uid.JPEGLossless),
        (RGB, 8, imagecodecs.jpegls_encode(RGB), uid.JPEGLSLossless),
        (DEEP, 12, imagecodecs.jpegls_encode(DEEP), uid.JPEGLSLossless),
        (RGB, 8, imagecodecs.jpeg2k_encode(RGB, codecformat="j2k", mct=False), uid.JPEG2000Lossless),
    ],
    ids=["grey", "rgb", "12 bits", "ls rgb", "ls 12 bits", "2000"],
)
def test_lossless_streams(path, pixels, bits, stream, syntax):
    write_dicom(
        path, pixels, "RGB" if pixels.ndim == 3 else "MONOCHROME2", bits=bits, stream=stream, syntax=syntax
    )
    np.testing.assert_array_equal(nf.read_image(path), pixels, strict=True)
    if pixels.ndim == 3:  # A stream sets its own order of samples.
        write_dicom(path, pixels, "RGB", stream=stream, syntax=syntax, PlanarConfiguration=1)
        np.testing.assert_array_equal(nf.read_image(path), pixels, strict=True)


def test_lossy_streams(path, photo):
    deep = photo[..., 1].astype(np.uint16) * 16
    stream = imagecodecs.jpeg8_encode(deep, level=95, bitspersample=12)
    write_dicom(path, deep, "MONOCHROME2", bits=12, stream=stream, syntax=uid.JPEGExtended12Bit)
    assert np.abs(nf.read_image(path) - deep.astype(int)).mean() < 8
    for tags in ({"PlanarConfiguration": 1}, {"PhotometricInterpretation": "RGB"}):
        write_dicom(path, photo, "RGB", jpeg=True, **tags)
        assert np.abs(nf.read_image(path) - photo.astype(int)).mean() < 1.5


@pytest.mark.parametrize("colours", ["MONOCHROME1", "MONOCHROME2"])
@pytest.mark.parametrize("compressed", [False, True])
def test_signed_pixels(path, colours, compressed):
    shown = DEEP - 5
    signed = ((4095 - shown if colours == "MONOCHROME1" else shown).astype(np.int16) - 2048).copy()
    stream = {
        "stream": imagecodecs.jpegls_encode(signed.view(np.uint16) & 4095),
        "syntax": uid.JPEGLSLossless,
    }
    write_dicom(path, signed, colours, bits=12, **stream if compressed else {})
    np.testing.assert_array_equal(nf.read_image(path), shown - shown.min(), strict=True)


def test_as_archives_store_them(tmp_path, path):
    write_dicom(path, RGB, "RGB")
    (tmp_path / "IM000001").write_bytes(path.read_bytes())
    (tmp_path / "1.2.840.77").write_bytes(path.read_bytes()[132:])  # No preamble.
    bare = dcmread(path)
    del bare.file_meta
    bare.preamble = None
    bare.save_as(tmp_path / "bare", implicit_vr=True)
    (tmp_path / "README").write_text("Not a picture.")
    found = nf.find_images(tmp_path)
    assert [Path(one.image).name for one in found] == ["1.2.840.77", "IM000001", "a.dcm", "bare"]
    assert all(np.array_equal(nf.read_image(one.image), RGB) for one in found)


@pytest.mark.parametrize(
    "keyword", ["Rows", "BitsStored", "PhotometricInterpretation", "PixelRepresentation"]
)
def test_an_invalid_header_is_named(path, keyword):
    write_dicom(path, GREY, "MONOCHROME2", **{keyword: None})
    with pytest.raises(ValueError, match="header is invalid"):
        nf.read_image(path)


def test_a_stream_cut_short_is_refused(path):
    write_dicom(path, GREY, "MONOCHROME2", stream=lossless(GREY)[:900], syntax=uid.JPEGLosslessSV1)
    with pytest.raises(ValueError, match="cut short"):
        nf.read_image(path)


def test_white_is_that_of_the_stored_depth_even_in_a_dark_photograph(path, photo):
    dark = photo[..., 1] // 4
    for bits in (10, 12, 14, 16):
        write_dicom(path, dark.astype(np.uint16) << (bits - 8), "MONOCHROME2", bits=bits)
        assert nf.segment(nf.read_photograph(path)).quality == pytest.approx(
            nf.segment(dark).quality, abs=0.005
        )


def test_the_side_is_kept(path):
    for tags, side in [({"ImageLaterality": "L"}, "left"), ({"Laterality": "R"}, "right"), ({}, None)]:
        write_dicom(path, RGB, "RGB", **tags)
        assert nf.read_photograph(path).side == side
