import os
from pathlib import Path

import cv2
import pytest
from hypothesis import settings
from PIL import Image

import napari_fundus as nf
from napari_fundus.plugin.launch import obstacle

# Without a display, the system may lack even the libraries that importing Qt needs.
pytest_plugins = [] if obstacle() else ["pytestqt.plugin"]
os.environ["NAPARI_CONFIG"] = ""  # Neither read nor change the developer's own preferences.
settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the windows in one process, so that none takes another's keys."""
    for item in items:
        if "viewer" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("display"))


@pytest.fixture(scope="session")
def phantom():
    image, truth = nf.phantom()
    image.flags.writeable = truth.flags.writeable = False
    return image, truth


@pytest.fixture(scope="session")
def photo(phantom):
    return phantom[0]


@pytest.fixture(scope="session")
def truth(phantom):
    return phantom[1]


@pytest.fixture(scope="session")
def result(photo):
    return nf.segment(photo)


@pytest.fixture(scope="session")
def cases():
    if "FUNDUS_DATA" not in os.environ:
        pytest.skip("needs the public data sets: set FUNDUS_DATA to their folder")
    from datasets import cases

    return cases


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("FUNDUS_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def small_phantoms():
    def halve(picture):
        return cv2.resize(picture, (320, 320), interpolation=cv2.INTER_AREA)

    return [(halve(image), halve(truth * 1.0) > 0.5) for image, truth in map(nf.phantom, range(3))]


@pytest.fixture
def visit(tmp_path, monkeypatch, small_phantoms):
    """The current folder holds visit/0.png to 2.png, and their masks in truth/."""
    monkeypatch.chdir(tmp_path)
    Path("visit").mkdir()
    for number, (image, truth) in enumerate(small_phantoms):
        Image.fromarray(image).save(f"visit/{number}.png")
        nf.write_mask(f"truth/{number}.png", truth)
    return Path("visit")


@pytest.fixture
def viewer(request):
    if reason := obstacle():
        pytest.skip(f"needs a window, but {reason}")
    import napari

    qtbot = request.getfixturevalue("qtbot")
    viewer = napari.Viewer()
    viewer.window.resize(1366, 768)
    yield viewer
    if viewer in napari.Viewer._instances:
        viewer.close()
    qtbot.wait(1)
