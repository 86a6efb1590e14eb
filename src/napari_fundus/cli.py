"""The command line: arguments in, calls out."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import napari_fundus as nf

from .core.errors import explain
from .core.progress import Progress, quietly
from .files.writing import declare_outputs, unused_path, write_atomically
from .vessels.settings import RULES, Settings, resolve

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

TRUTH_HELP = "A folder or a quoted glob of true masks, paired by name."

Paths = Annotated[
    list[Path], Argument(help="Photographs, and folders to search for them.", show_default=False)
]
Truth = Annotated[Path | None, Option(help=TRUTH_HELP)]
Fov = Annotated[Path | None, Option(help="A folder or a quoted glob of field-of-view masks, paired by name.")]
Workers = Annotated[int | None, Option(help="Number of processes.", show_default="one per core")]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler that shares these files.")]
PixelSize = Annotated[float | None, Option(help="Micrometres per pixel, for the measures.")]
Ruler = Annotated[
    str | None, Option(help="Conventional micrometres: disc (1,800 across) or fovea (4,760 from the disc).")
]
Table = Annotated[Path | None, Option(help="Your own CSV file, joined to the rows by file name.")]
SettingsFile = Annotated[
    Path | None, Option(help="A settings file. Flags override it.", rich_help_panel="Settings")
]


def command(
    start: Settings | None = None, but: tuple[str, ...] = ()
) -> Callable[[Callable[..., None]], None]:
    """Register a command. With `start`, its `settings` come from that, a file, and a flag for each setting."""

    def register(function: Callable[..., None]) -> None:
        flags = {name: _flag(name, start) for name in RULES if name not in but} if start else {}

        @wraps(function)
        def run(**arguments: Any) -> None:
            with _exiting_on_errors():
                if start:
                    given = {name: value for name in flags if (value := arguments.pop(name)) is not None}
                    arguments["settings"] = resolve(arguments["settings"], given, start)
                function(**arguments)

        if start:
            _add_options(run, {"settings": SettingsFile} | flags)
        app.command()(run)

    return register


def _add_options(function: Callable[..., None], options: dict[str, object]) -> None:
    """Give a function more keywords, each with its annotation, where typer looks for them."""
    parameters = [one for one in signature(function).parameters.values() if one.name not in options]
    for name, kind in options.items():
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind))
    function.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    function.__annotations__ = {one.name: one.annotation for one in parameters}


def _flag(name: str, start: Settings) -> object:
    rule, default = RULES[name], getattr(start, name)
    kind = str if rule.choices else int if rule.whole else float
    text = f"{rule.help} One of {', '.join(rule.choices)}." if rule.choices else rule.help
    option = Option(help=text, show_default=default is not None and str(default), rich_help_panel="Settings")
    return Annotated[kind | None, option]


@contextmanager
def _exiting_on_errors() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        typer.echo(f"Error: {explain(error)}", err=True)
        raise typer.Exit(2) from error
    except KeyboardInterrupt:
        typer.echo("Stopped.", err=True)
        raise typer.Exit(130) from None


@contextmanager
def _progress(doing: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield quietly
        return
    from rich import console, progress

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _say(outcome: object) -> None:
    """Print, even a file name that the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    typer.echo(str(outcome).encode(encoding, "backslashreplace").decode(encoding))


def _show_version(asked: bool) -> None:
    if asked:
        _say(nf.__version__)
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Find the blood vessels in photographs of the retina."""


@command()
def demo(window: Annotated[bool, Option(help="Open napari, where that is possible.")] = True) -> None:
    """Analyse the sample photograph, and write its mask and overlay under the current folder."""
    from .evaluation.pictures import thumbnail
    from .files.images import encode_picture
    from .files.masks import encode_labels
    from .plugin import launch

    eye, folder = nf.analyze(nf.retina()), Path("napari-fundus-demo")
    _say(f"{eye.segmentation}\n{eye}\n{eye.measurements.describe()}")
    for name, data in [
        ("mask.png", encode_labels(eye.vessels.view("u1"))),
        ("overlay.png", encode_picture(thumbnail(eye, max(eye.fov.shape)))),
    ]:
        path = folder / name
        if path.exists() and path.read_bytes() != data:
            path = unused_path(path, "new")
        write_atomically(path, data)
        declare_outputs(folder, path.name)
        _say(f"Wrote {path}")
    if window and (reason := launch.obstacle()):
        _say(f"Not opening napari, as {reason}.")
    elif window:
        launch.view(eye=eye)


@command()
def view(paths: Annotated[list[Path] | None, Argument(help="Photographs and masks to open.")] = None) -> None:
    """Open napari, with the plugin docked."""
    from .plugin import launch

    launch.view([Path(source.image) for source in nf.find_images(paths)] if paths else [])


@command(Settings())
def segment(
    paths: Paths,
    out: Annotated[Path, Option(help="The results folder.")],
    truth: Truth = None,
    fov: Fov = None,
    whole_image: Annotated[
        bool, Option("--whole-image", help="Score outside the field of view too.")
    ] = False,
    measure: Annotated[
        bool, Option("--measure", help="Analyse the whole eye, and add its measures to the table.")
    ] = False,
    pixel_size_um: PixelSize = None,
    ruler: Ruler = None,
    table: Table = None,
    redo: Annotated[
        bool, Option("--redo", help="Remake a folder that has other settings or weights. Edits are kept.")
    ] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    *,
    settings: Settings,
) -> None:
    """Segment files and folders. The same command resumes. The exit status is 1 if any input failed."""
    with _progress("Segmenting") as progress:
        cohort = nf.segment_files(
            paths,
            out,
            truth=truth,
            fov=fov,
            whole_image=whole_image,
            measure=measure,
            pixel_size_um=pixel_size_um,
            ruler=ruler,
            table=table,
            redo=redo,
            settings=settings,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    _say(cohort)
    raise typer.Exit(1 if cohort.failed or not cohort.counts["ok"] else 0)


@command()
def measure(
    out: Annotated[Path, Argument(help="A results folder.")],
    pixel_size_um: PixelSize = None,
    ruler: Ruler = None,
    table: Table = None,
    workers: Workers = None,
) -> None:
    """Add the measures to a finished results folder, without segmenting again."""
    with _progress("Measuring") as progress:
        cohort = nf.measure_folder(
            out, pixel_size_um=pixel_size_um, ruler=ruler, table=table, workers=workers, progress=progress
        )
    _say(cohort)
    raise typer.Exit(1 if cohort.failed else 0)


@command()
def changes(
    out: Annotated[Path, Argument(help="A measured results folder, whose table has participant and visit.")],
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Compare each later photograph with the first of its eye. The exit status is 1 if any pair failed."""
    with _progress("Comparing") as progress:
        followed = nf.compare_visits(out, workers=workers, scheduler=scheduler, progress=progress)
    _say(followed)
    raise typer.Exit(1 if followed.failed else 0)


@command(Settings(method="bottomhat"), but=("optimizer",))
def compare(
    paths: Paths,
    out: Annotated[Path, Option(help="The folder for the tables and the report.")],
    truth: Truth = None,
    fov: Fov = None,
    runs: Annotated[int, Option(help="Independent runs of each optimiser on each image.")] = 20,
    report: Annotated[bool, Option(help="Write the figures and the HTML report, besides the tables.")] = True,
    workers: Workers = None,
    *,
    settings: Settings,
) -> None:
    """Compare QIO, SCA and AOA, as the paper does."""
    from .study.report import check_free

    check_free(out)
    with _progress("Comparing") as progress:
        found = nf.find_images(paths, truth, fov)
        study = nf.compare_optimizers(found, runs=runs, settings=settings, workers=workers, progress=progress)
    with _progress("Drawing") as progress:
        nf.write_study(study, out, report, progress)
    _say(f"{study}\nWrote {out / 'report.html' if report else out}")


@command(Settings(), but=("optimizer",))
def calibrate(
    paths: Paths,
    truth: Annotated[Path, Option(help=TRUTH_HELP)],
    out: Annotated[Path, Option(help="The settings file to write.")],
    fov: Fov = None,
    optimizer: Annotated[str, Option(help="What searches the settings: qio, sca or aoa.")] = "qio",
    *,
    settings: Settings,
) -> None:
    """Search a method's settings for the best Dice on a few labelled images."""
    if out.exists():
        raise ValueError(f"{out} exists already: choose another name, or remove it.")
    with _progress("Calibrating") as progress:
        images = nf.find_images(paths, truth, fov)
        found = nf.calibrate(images, optimizer=optimizer, settings=settings, progress=progress)
    write_atomically(out, found.settings.to_json().encode(), durable=True)
    curve = " ".join(f"{dice:.3f}" for dice in found.curve)
    _say(f"{found}\nBest Dice after each cycle: {curve}\nWrote {out}")
