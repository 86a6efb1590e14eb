import gzip
import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from dicoms import write_dicom
from PIL import Image

import napari_fundus as nf

RGB = np.random.default_rng(0).integers(0, 256, (70, 90, 3), np.uint8)
DEEP = RGB.astype(np.uint16) * 256 + 77
RGBA = np.dstack([RGB, np.full((70, 90), 200, np.uint8)])
PALETTE = Image.fromarray(RGB).quantize(64)
PPM = b"P6\n90 70\n255\n" + RGB.tobytes()


def pillow(pixels, mode=None, **options):
    return lambda path: Image.fromarray(pixels).convert(mode).save(path, **options)


FILES = {
    "é b.c.PNG": (pillow(RGB), RGB),
    "alpha.png": (pillow(RGBA), RGB),
    "deep.png": (lambda path: path.write_bytes(imagecodecs.png_encode(DEEP)), DEEP),
    "really a png.jpg": (pillow(RGB, format="PNG"), RGB),
    "a.bmp": (pillow(RGB), RGB),
    **{
        f"palette.{kind}": (PALETTE.save, np.array(PALETTE.convert("RGB")))
        for kind in ("gif", "png", "tif", "bmp")
    },
    "a.ppm": (lambda path: path.write_bytes(PPM), RGB),
    "a.PPM.GZ": (lambda path: path.write_bytes(gzip.compress(PPM)), RGB),
    "deep.ppm": (lambda path: path.write_bytes(b"P6\n90 70\n65535\n" + DEEP.astype(">u2").tobytes()), DEEP),
    "lzw.TIF": (lambda path: tifffile.imwrite(path, DEEP, compression="lzw"), DEEP),
    "float.tiff": (lambda path: tifffile.imwrite(path, RGB / 255, photometric="rgb"), RGB / 255),
    "planes.tif": (
        lambda path: tifffile.imwrite(path, RGB.transpose(2, 0, 1), photometric="rgb", planarconfig=2),
        RGB,
    ),
    "inverted.tif": (
        lambda path: tifffile.imwrite(path, 255 - RGB[..., 0], photometric="miniswhite"),
        RGB[..., 0],
    ),
    "cmyk.tif": (pillow(RGB, "CMYK"), RGB),
    "rgb.dcm": (lambda path: write_dicom(path, RGB, "RGB"), RGB),
    "grey.DCM": (lambda path: write_dicom(path, DEEP[..., 0], "MONOCHROME2"), DEEP[..., 0]),
    "inverted.dcm": (lambda path: write_dicom(path, 255 - RGB[..., 0], "MONOCHROME1"), RGB[..., 0]),
}


@pytest.mark.parametrize("name", FILES)
def test_lossless_files_give_their_pixels(tmp_path, name):
    write, pixels = FILES[name]
    write(tmp_path / name)
    np.testing.assert_array_equal(nf.read_image(tmp_path / name), pixels, strict=True)


def test_lossy_files_give_nearly_their_pixels(tmp_path, photo):
    turned = Image.Exif()
    turned[0x0112] = 6
    pillow(photo, quality=95, exif=turned)(tmp_path / "turned.jpg")  # Read as stored, as napari shows it.
    pillow(photo, "CMYK", quality=95)(tmp_path / "cmyk.JPEG")
    write_dicom(tmp_path / "ybr.dcm", np.array(Image.fromarray(photo).convert("YCbCr")), "YBR_FULL")
    write_dicom(tmp_path / "jpeg.dcm", photo, "RGB", jpeg=True)
    for path in tmp_path.iterdir():
        assert np.abs(nf.read_image(path) - photo.astype(int)).mean() < 1.5, path.name


def test_tiffs_with_more_in_them(tmp_path, photo):
    def write(*pages):
        with tifffile.TiffWriter(tmp_path / "a.tif") as file:
            for pixels, options in pages:
                file.write(pixels, metadata=None, **options)
        return nf.read_image(tmp_path / "a.tif")

    preview = photo[::4, ::4]
    assert np.array_equal(write((preview, {"subfiletype": 1, "subifds": 1}), (photo, {})), photo)
    assert np.array_equal(write((preview, {}), (photo, {})), photo)
    assert np.array_equal(write((photo, {}), (photo[::2, ::2], {"subfiletype": 1})), photo)
    for second in (photo[::-1], photo[:600, :600, 1], photo[::-2, ::2]):
        with pytest.raises(ValueError, match="2 pictures"):
            write((photo, {}), (second, {}))
    ycbcr = np.array(Image.fromarray(photo).convert("YCbCr"))
    raw = {"photometric": "ycbcr", "subsampling": (1, 1)}
    read = write((ycbcr[::4, ::4], raw | {"subfiletype": 1, "subifds": 1}), (ycbcr, raw))
    assert np.abs(read - photo.astype(int)).mean() < 2
    for compression in (None, "tiff_lzw", "jpeg"):
        Image.fromarray(photo).convert("YCbCr").save(tmp_path / "a.tif", compression=compression)
        assert np.abs(nf.read_image(tmp_path / "a.tif") - photo.astype(int)).mean() < 2


def test_masks_as_people_save_them(tmp_path, truth):
    lit, clear = truth.astype(np.uint8), np.zeros(truth.shape, np.uint8)
    writers = {
        "01.png": pillow(lit),
        "labels.png": pillow(lit * (1 + np.arange(640) % 3).astype(np.uint8)),
        "1 beside 255.png": pillow(lit * np.where(np.arange(640) < 300, 1, 255).astype(np.uint8)),
        "blue in grey.png": pillow(lit * np.where(np.arange(640) < 300, 29, 255).astype(np.uint8)),
        "many labels.tif": lambda path: tifffile.imwrite(path, lit * (1 + np.arange(640, dtype=np.int32))),
        "bool.png": pillow(truth),
        "bool.tif": lambda path: tifffile.imwrite(path, truth),
        "fax.tif": pillow(truth, compression="group4"),
        "white is zero.tif": lambda path: tifffile.imwrite(path, ~truth, photometric="miniswhite"),
        "erased in near black.png": pillow(
            np.where(np.arange(640) < 300, lit * 245 + 10, lit * 255).astype(np.uint8)
        ),
        "erased in colour.png": pillow(
            np.where(truth[..., None], 255, np.tri(640)[..., None] * [35, 31, 32]).astype(np.uint8)
        ),
        "stacked.tif": lambda path: tifffile.imwrite(path, lit[None] * 255),
        "2 to 254.gif": pillow(lit * 252 + 2),
        "red.png": pillow(np.dstack([lit * 128, clear, clear])),
        "opaque.png": pillow(lit * 255, "RGBA"),
        "black strokes.png": pillow(np.dstack([clear, clear, clear, lit * 255])),
        "lossy.jpg": pillow(lit * 255, quality=60),
        "ours.png": lambda path: nf.write_mask(path, truth),
    }
    for name, write in writers.items():
        write(tmp_path / name)
        np.testing.assert_array_equal(nf.read_mask(tmp_path / name), truth, name, strict=True)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "ppm", "bmp"])
def test_a_file_cut_short_is_refused(tmp_path, photo, suffix):
    path = tmp_path / f"short.{suffix}"
    Image.fromarray(photo).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match=f"Cannot read short.{suffix}"):
        nf.read_image(path)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [9000, 10_000, 50_000])
def test_a_huge_image_is_refused_from_its_header(tmp_path, side):
    stream = io.BytesIO()
    Image.new("L", (1, 1)).save(stream, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + stream.getvalue()[24:29]
    (tmp_path / "a.png").write_bytes(
        stream.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + stream.getvalue()[33:]
    )
    with pytest.raises(ValueError, match="80 megapixels"):
        nf.read_image(tmp_path / "a.png")


def test_a_missing_file(tmp_path):
    with pytest.raises(ValueError, match=r"Cannot open .*gone\.png"):
        nf.read_image(tmp_path / "gone.png")
