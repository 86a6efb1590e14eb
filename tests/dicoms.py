import io
from pathlib import Path

from PIL import Image
from pydicom import Dataset, encaps, uid

PATIENT = "Confidential^Name"


def write_dicom(path, pixels, colours, spacing=None, jpeg=False, bits=None, stream=None, syntax=None, **tags):
    """Write `pixels`, or an encoded `stream` of them. A tag of None is left out."""
    data = Dataset()
    data.SOPClassUID, data.PatientName = uid.OphthalmicPhotography8BitImageStorage, PATIENT
    data.set_pixel_data(pixels, colours, bits or 8 * pixels.itemsize)
    if spacing:
        data.PixelSpacing = list(spacing)
    if jpeg:
        Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=95, subsampling=1)
        stream, syntax, data.PhotometricInterpretation = file.getvalue(), uid.JPEGBaseline8Bit, "YBR_FULL_422"
    if stream is not None:
        data.PixelData, data.file_meta.TransferSyntaxUID = encaps.encapsulate([bytes(stream)]), syntax
        data["PixelData"].VR = "OB"
    for keyword, value in tags.items():
        delattr(data, keyword) if value is None else setattr(data, keyword, value)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    data.save_as(path, enforce_file_format=True)
