"""Pictures that are no fundus, of kinds that the field network never trained on. Each is 0 to 255."""

import io

import numpy as np
from matplotlib import cbook
from matplotlib.figure import Figure
from PIL import Image
from skimage import data


def _spread(values):
    return (values - np.min(values)) / np.ptp(values) * 255.0


def _plotted(draw):
    figure, file = Figure((5, 5)), io.BytesIO()
    draw(figure.subplots(), np.random.default_rng(0))
    figure.savefig(file, format="png")
    return np.array(Image.open(file))


def _mandelbrot():
    start = np.linspace(-2, 0.6, 500) + 1j * np.linspace(-1.3, 1.3, 500)[:, None]
    point, count = 0 * start, np.zeros(start.shape)
    for _ in range(40):
        count += (inside := np.abs(point) < 2)
        point[inside] = point[inside] ** 2 + start[inside]
    return _spread(count)


def _sample(name):
    return cbook.get_sample_data(name)


OTHERS = {
    "astronaut": data.astronaut,
    "cat": data.chelsea,
    "cat's eye": lambda: data.chelsea()[40:190, 90:240],
    "galaxies": data.hubble_deep_field,
    "gravel": data.gravel,
    "logo": data.logo,
    "motorcycle": lambda: data.stereo_motorcycle()[0],
    "depth map": lambda: _spread(np.nan_to_num(data.stereo_motorcycle()[2], posinf=0)),
    "faces": lambda: _spread(np.block([list(data.lfw_subset()[row : row + 3]) for row in (0, 3, 6)])),
    "one face": lambda: _spread(data.lfw_subset()[3]),
    "portrait": lambda: np.array(Image.open(_sample("grace_hopper.jpg"))),
    "brain": lambda: _spread(np.frombuffer(_sample("s1045.ima.gz").read(), ">u2").reshape(256, 256)),
    "river valleys": lambda: _spread(_sample("jacksboro_fault_dem.npz")["elevation"]),
    "coast": lambda: _spread(_sample("topobathy.npz")["topo"]),
    "fractal": _mandelbrot,
    "barcode": lambda: (
        np.random.default_rng(0).integers(2, size=(25, 25)).repeat(20, 0).repeat(20, 1) * 200 + 30
    ),
    "pie chart": lambda: _plotted(lambda axes, rng: axes.pie(rng.random(7))),
    "contour map": lambda: _plotted(lambda axes, rng: axes.contour(rng.random((6, 6)))),
    "stream plot": lambda: _plotted(
        lambda axes, rng: axes.streamplot(*[np.arange(5)] * 2, *rng.normal(size=(2, 5, 5)))
    ),
    "heat map": lambda: _plotted(
        lambda axes, rng: axes.imshow(rng.random((9, 9)), "inferno", interpolation="bicubic")
    ),
}
