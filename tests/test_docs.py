"""The manual's examples run, and its tables of settings and measures are true."""

import doctest
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest
from typer.testing import CliRunner

import napari_fundus as nf
from napari_fundus.cli import app
from napari_fundus.measures.table import OF_CALIBRES, OF_LAYOUT, OF_MASKS, OF_SEGMENTS, OF_SELECTIONS
from napari_fundus.vessels.settings import RULES
from napari_fundus.visits import CHANGES

ROOT = Path(__file__).resolve().parents[1]
pytestmark = pytest.mark.usefixtures("visit")


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert found
    return found


def test_scripting():
    names = {}
    exec("\n".join(blocks("docs/scripting.md", "python")), names)
    assert names["scores"].dice > 0.85
    assert "hill_climb" in set(names["study"].runs.optimizer)


@pytest.mark.parametrize("page", ["README.md", "docs/index.md", "docs/widgets.md"])
def test_console_examples(page, viewer):
    exec("\n".join(blocks(page, "python")), {})
    assert viewer.layers["photograph vessels"].data.any()


def test_commands():
    for line in blocks("docs/command-line.md", "console")[0].splitlines():
        assert CliRunner().invoke(app, shlex.split(line)[1:]).exit_code == 0, line


def test_settings():
    Path("s.json").write_text(blocks("docs/settings.md", "json")[0])
    assert nf.Settings.load("s.json").clip == 97.5
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    for name, rule in RULES.items():
        default, values = (
            getattr(nf.Settings(), name),
            ", ".join(rule.choices) or f"{rule.low} to {rule.high}",
        )
        assert f"| `{name}` | {'found' if default is None else default} | {values} | {rule.help} |" in page


def test_measures():
    page = (ROOT / "docs/measures.md").read_text(encoding="utf-8")
    for measure in (*OF_CALIBRES, *OF_SELECTIONS, *OF_LAYOUT, *OF_SEGMENTS, *OF_MASKS):
        assert f"| `{measure.name}` | {measure.unit} | {measure.definition} |" in page


def test_changes():
    page = (ROOT / "docs/visits.md").read_text(encoding="utf-8")
    for name, change in CHANGES.items():
        assert f"| `{name}` | {change.definition} |" in page


@pytest.mark.parametrize(
    "module", ["optimizers", "evaluation.scores", "measures.measuring", "measures.calibre", "cohort.series"]
)
def test_docstrings(module):
    failed, attempted = doctest.testmod(import_module(f"napari_fundus.{module}"))
    assert (failed, attempted > 0) == (0, True)
