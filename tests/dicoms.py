import io

from PIL import Image
from pydicom import Dataset, encaps, uid

PATIENT = "Confidential^Name"


def write_dicom(path, pixels, colours, spacing=None, jpeg=False):
    data = Dataset()
    data.SOPClassUID, data.PatientName = uid.OphthalmicPhotography8BitImageStorage, PATIENT
    data.set_pixel_data(pixels, colours, 8 * pixels.itemsize)
    if spacing:
        data.PixelSpacing = list(spacing)
    if jpeg:
        stream = io.BytesIO()
        Image.fromarray(pixels).save(stream, "JPEG", quality=95, subsampling=1)
        data.PixelData, data.PhotometricInterpretation = (
            encaps.encapsulate([stream.getvalue()]),
            "YBR_FULL_422",
        )
        data.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    data.save_as(path, enforce_file_format=True)
