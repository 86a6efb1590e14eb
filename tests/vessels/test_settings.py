import json
from typing import get_type_hints

import pytest

import napari_fundus as nf
from napari_fundus.vessels.settings import Changes


def test_a_file_round_trips_and_keywords_override_it(tmp_path, photo):
    settings = nf.Settings(method="bottomhat", radius=6.5, field_diameter=600)
    settings.save(tmp_path / "s.json")
    assert nf.Settings.load(tmp_path / "s.json") == settings
    used = nf.segment(photo, settings=tmp_path / "s.json", radius=8, field_diameter=None).settings
    assert used == nf.Settings(method="bottomhat")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "s.json").write_text(
        '{\r\n"format_version": 1, "method": "ridge", "clusters": 3.0}\r\n', encoding
    )
    assert nf.Settings.load(tmp_path / "s.json") == nf.Settings(method="ridge", clusters=3)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"radiu": 3}, "no setting 'radiu'"),
        ({"default": 3}, "no setting 'default'"),
        ({"clip": 101}, "clip cannot be 101"),
        ({"clip": "96"}, "clip cannot be '96'"),
        ({"clip": float("nan")}, "clip cannot be nan"),
        ({"cycles": 2.5}, "whole number"),
        ({"seed": True}, "seed cannot be True"),
        ({"method": None}, "no method None"),
        ({"format_version": 2}, "format_version 2"),
        ({"format_version": None}, "not a settings file"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, stored, cause):
    (tmp_path / "s.json").write_text(json.dumps({"format_version": 1} | stored))
    with pytest.raises(ValueError, match=cause):
        nf.Settings.load(tmp_path / "s.json")


def test_editors_are_offered_every_setting():
    assert get_type_hints(Changes) | {"method": str, "optimizer": str} == get_type_hints(nf.Settings)
