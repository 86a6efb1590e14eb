"""Training needs the `training` extra. These tests use phantoms, and a few steps."""

from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

import napari_fundus as nf
from napari_fundus import networks

torch = pytest.importorskip("torch")

from training import field, fit, landmarks, model_labels, sources  # noqa: E402
from training.__main__ import IN_INTEGERS, LESSONS  # noqa: E402
from training.chance import Chance  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
NETWORKS = networks.VESSELS, networks.FIELD, *networks.ANATOMY, networks.WIDENING


@pytest.fixture(scope="module", params=NETWORKS, ids=lambda network: network.name)
def network(request):
    return request.param


@pytest.fixture(scope="module")
def photographs():
    """The phantom, with a grader's outline of its disc, and all else model-labelled."""
    eye = nf.phantom_eye()
    marks = sources.Landmarks(np.flip(eye.disc.centre), eye.disc.outline[:, ::-1])
    whole = sources.Photograph(
        "", eye.image, eye.vessels * np.uint8(255), eye.fov * np.uint8(255), None, marks
    )
    cut = replace(whole, camera="IDRiD").changed(lambda one: one[20:620, 20:620], lambda points: points - 20)
    (labelled,) = model_labels.added([cut])
    return [replace(labelled, camera=camera) for camera in sources.EYE_SIZES]


def test_model_labels_lie_where_the_truth_does(photographs):
    one, true = photographs[0], nf.phantom_eye().classes[20:620, 20:620]
    assert one.model_labelled == ("classes", "fovea", "temporal")
    assert np.mean(one.classes[true == 1] > 127) > 0.85 > 0.15 > np.mean(one.classes[true == 2] > 127)
    assert one.landmarks.fovea == pytest.approx((400, 308), abs=8)


@pytest.fixture(scope="module")
def lesson(network, photographs):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(field, "STOCK", {"wide": 3, "sketch": 3, "impostor": 60})
        patch.setattr(landmarks, "WIDE_STOCK", 2)
        made = LESSONS[network.name](photographs, seed=0)
    made.batch = 2
    return made


def test_examples_are_finite_and_follow_from_the_seed(lesson):
    batches = fit.Batches(lesson, seed=0)
    for number in range(15):
        assert all(np.isfinite(part).all() for parts in batches[number] for part in parts)
    assert np.array_equal(batches[3][0][0], batches[3][0][0])
    assert not np.array_equal(batches[3][0][0], fit.Batches(lesson, seed=1)[3][0][0])


@pytest.mark.parametrize("network", [networks.VESSELS, networks.FIELD], indirect=True)
def test_the_labels_of_a_window_lie_on_its_vessels(lesson, network):
    if network is networks.VESSELS:
        windows = [one for seed in range(15) for one in lesson.examples(Chance(seed))]
        pairs = [(band[inside > 0], labels[inside > 0]) for (band, inside), (labels, *_) in windows]
        assert np.median([np.corrcoef(band, labels)[0, 1] for band, labels in pairs if labels.any()]) < -0.3
    else:
        scenes = [one for seed in range(30) for one in lesson.examples(Chance(seed))]
        assert 0.5 < np.mean([findings[0] for _, (_, findings) in scenes]) < 0.85


def test_a_stopped_run_resumes_to_the_same_weights(lesson, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "SAVE_EVERY", 2)
    unbroken, examples, calls = (
        fit.fit(lesson, tmp_path / "unbroken.pt", steps=4),
        lesson.examples,
        iter(range(3)),
    )
    with monkeypatch.context() as patch, pytest.raises(KeyError):  # noqa: PT012
        patch.setattr(
            lesson, "examples", lambda chance: {0: 1, 1: 1, 2: 1}[next(calls, None)] and examples(chance)
        )
        fit.fit(lesson, tmp_path / "stopped.pt", steps=4)
    resumed = fit.fit(lesson, tmp_path / "stopped.pt", steps=999)
    assert all(map(torch.equal, unbroken.state_dict().values(), resumed.state_dict().values()))


def test_every_layer_learns(lesson):
    model, (inputs, answers) = lesson.model(), fit.Batches(lesson, seed=0)[1]
    lesson.loss(model(*map(torch.from_numpy, inputs)), *map(torch.from_numpy, answers)).backward()
    assert [name for name, one in model.named_parameters() if one.ndim > 1 and not one.grad.any()] == []


def test_the_checkpoint_exports_to_the_shipped_network(lesson, network, tmp_path, pytestconfig):
    model = lesson.model().eval()
    model.load_state_dict(
        torch.load(pytestconfig.rootpath / f"training/checkpoints/{network.name}.pt")["weights"]
    )
    fit.export(model, tmp_path / "new.onnx")
    inputs = dict(zip(network.inputs, (part[:1] for part in fit.Batches(lesson, seed=0)[0][0]), strict=True))
    new, shipped = (
        onnxruntime.InferenceSession(weights).run(list(network.outputs), inputs)
        for weights in (tmp_path / "new.onnx", network.weights())
    )
    for ours, theirs in zip(new, shipped, strict=True):
        if network.name in IN_INTEGERS:
            assert np.abs(np.tanh(ours / 2) - np.tanh(theirs / 2)).mean() < 0.03
        else:
            np.testing.assert_allclose(ours, theirs, atol=1e-3)
