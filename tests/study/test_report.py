import pandas as pd
import pytest

import napari_fundus as nf


def test_names_stay_text_and_nothing_is_replaced(tmp_path, photo, truth):
    name = "=1+1 <script>$x^$"
    study = nf.compare_optimizers({name: photo}, [truth], runs=2, cycles=5)
    nf.write_study(study, tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert page.count("<img") == page.count('<img src="data:') == 2
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert set(runs.image) == {f"'{name}"}
    assert runs.mse.tolist() == pytest.approx(study.runs.mse.tolist())
    assert sorted(path.suffix for path in (tmp_path / "figures").iterdir()) == [".jpg", ".pdf"]
    with pytest.raises(ValueError, match="already holds"):
        nf.write_study(study, tmp_path)
    with pytest.raises(ValueError, match="No photographs"):
        nf.find_images(tmp_path)
