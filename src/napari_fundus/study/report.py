"""A study's tables, figures and report, in a folder."""

import base64
import io
import re
from contextlib import closing
from functools import partial
from pathlib import Path

from PIL import Image

from ..core.progress import Progress, quietly
from ..core.types import PathLike, Picture
from ..core.workers import run_all
from ..files.pages import write_page
from ..files.tables import write_table
from ..files.writing import declare_outputs, write_atomically
from .comparison import Study, Trial
from .plots import as_pixels

TABLES = ("runs", "summary", "tests", "overview")
OUTPUTS = (*(f"{table}.csv" for table in TABLES), "settings.json", "report.html", "figures")
PAGE_WIDTH = 1050


def check_free(folder: PathLike) -> Path:
    """Return the folder's path, if writing a study there would replace nothing."""
    path = Path(folder).expanduser()
    for name in OUTPUTS:
        if (path / name).exists():
            raise ValueError(
                f"{path} already holds {name}: choose another folder, or remove the earlier study."
            )
    return path


def write_study(study: Study, folder: PathLike, report: bool = True, progress: Progress = quietly) -> None:
    """Write a study's CSV tables and settings and, with `report`, its figures and report.html."""
    path = check_free(folder)
    declare_outputs(path, *OUTPUTS)
    for name in TABLES:
        table = getattr(study, name)
        write_table(path / f"{name}.csv", list(table.columns), table.to_dict("records"))
    write_atomically(path / "settings.json", study.settings.to_json().encode())
    if report:
        figures = {}
        with closing(run_all(partial(_draw, folder=path / "figures"), enumerate(study.trials))) as drawn:
            for number, *figure in drawn:
                figures[number] = figure
                progress(len(figures), len(study.trials))
        write_page(
            path / "report.html", "report.html", study=study, figures=map(figures.get, sorted(figures))
        )


def _draw(numbered: tuple[int, Trial], folder: Path) -> tuple[int, str, str, str]:
    """Save an image's figures, and return smaller copies for the page."""
    from .figures import DPI, curves_figure, plate_figure

    number, trial = numbered
    name = re.sub(r"[^\w.-]+", "_", Path(trial.sample.name).name)[:80]
    curves, plate, document = curves_figure(trial), as_pixels(plate_figure(trial)), io.BytesIO()
    curves.savefig(document, format="pdf")
    write_atomically(folder / f"{number + 1:03}-{name}-curves.pdf", document.getvalue())
    write_atomically(
        folder / f"{number + 1:03}-{name}-plate.jpg",
        _encoded(plate, "JPEG", quality=80, dpi=(DPI, DPI), optimize=True),
    )
    return number, trial.sample.name, _for_the_page(as_pixels(curves)), _for_the_page(plate)


def _for_the_page(picture: Picture) -> str:
    return base64.b64encode(_encoded(picture, "WEBP", PAGE_WIDTH, quality=65, method=2)).decode()


def _encoded(pixels: Picture, kind: str, width: int | None = None, **options: object) -> bytes:
    picture, stream = Image.fromarray(pixels).convert("RGB"), io.BytesIO()
    picture.thumbnail((width or picture.width, picture.height))
    picture.save(stream, kind, **options)
    return stream.getvalue()
