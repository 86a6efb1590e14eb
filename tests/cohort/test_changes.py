from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

import napari_fundus as nf
from napari_fundus.cli import app
from napari_fundus.cohort.series import earliest_of


def measure(*rows):
    Path("study.csv").write_text("\n".join(["file,participant,visit", *rows]))
    nf.segment_files("visit", "out", measure=True, table="study.csv")


def changes():
    return pd.read_csv("out/changes.csv", index_col="file")


@pytest.fixture
def again(visit, small_phantoms):
    """visit/again.png is visit/0.png, a little to one side."""
    Image.fromarray(np.roll(small_phantoms[0][0], 5, axis=1)).save(visit / "again.png")


@pytest.mark.usefixtures("again")
def test_every_pair_gets_a_row():
    measure("0.png,A,V2", "again.png,A,V10", "1.png,A,V3", "2.png,B,V1")
    done = CliRunner().invoke(app, ["changes", "out"])
    assert (done.exit_code, "1 ok, 1 error" in done.stdout) == (1, True)
    table = changes()
    assert table.first_file.to_dict() == {"visit/1.png": "visit/0.png", "visit/again.png": "visit/0.png"}
    assert "different eyes" in table.message["visit/1.png"]
    expected = nf.align(*(nf.read_image(f"visit/{name}.png") for name in ("0", "again"))).changes
    assert table.vein_width["visit/again.png"] == pytest.approx(expected["vein_width"], abs=1e-4)
    assert "aligned with the first" in Path("out/methods.md").read_text(encoding="utf-8")
    explained = pd.read_csv("out/columns.csv").query("table == 'changes.csv'").column
    assert set(explained) == {"file", *table.columns}


@pytest.mark.usefixtures("again")
def test_a_graders_edit_is_used():
    measure("0.png,A,1", "again.png,A,2")
    nf.compare_visits("out")
    before = changes().stretches["visit/again.png"]
    mask = nf.read_mask("out/masks/visit/again.png.png")
    mask[:160] = False
    nf.write_mask("out/masks/visit/again.png.png", mask)
    nf.compare_visits("out")
    assert 0.3 * before < changes().stretches["visit/again.png"] < 0.7 * before
    assert "no participant" in changes().message["visit/1.png"]


@pytest.mark.usefixtures("visit")
def test_a_folder_without_visits_is_refused():
    nf.segment_files("visit", "out", measure=True)
    with pytest.raises(ValueError, match="participant and visit"):
        nf.compare_visits("out")
    assert not Path("out/changes.csv").exists()


@pytest.mark.parametrize(
    ("visits", "first"),
    [
        (["10", "9"], "9"),
        (["Month 12", "month 6"], "month 6"),
        (["Week 0", "Week -2"], "Week -2"),
        (["2024-03-01", "2023-12-31"], "2023-12-31"),
        (["13.01.2024", "02.02.2024"], "13.01.2024"),
        (["01/02/2024", "01/02/2023"], "01/02/2023"),
        (["post", "pre"], "pre"),
        (["6 months", "1 year"], None),
        (["spring", "autumn"], None),
    ],
)
def test_the_first_visit_is_told_or_left_in_doubt(visits, first):
    assert earliest_of(visits) == earliest_of(visits[::-1]) == first
