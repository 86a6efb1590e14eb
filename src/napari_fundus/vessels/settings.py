"""Every setting, declared once. Widgets, flags and the settings file are made from these fields."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from ..core.brightness import BANDS
from ..core.types import PathLike
from ..optimizers import OPTIMIZERS
from .enhancers import ENHANCERS

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Rule:
    """What a setting means, and the values that it may take."""

    help: str
    choices: tuple[str, ...] = ()
    low: float = 0
    high: float = 0
    whole: bool = True

    def check(self, name: str, value: object) -> str | float:
        """Return the value as a plain str, int or float."""
        if self.choices:
            if value not in self.choices:
                raise ValueError(f"There is no {name} {value!r}: choose one of {', '.join(self.choices)}.")
            return str(value)
        number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else float("nan")
        if not self.low <= number <= self.high or (self.whole and not number.is_integer()):
            kind = "a whole number" if self.whole else "a number"
            raise ValueError(
                f"The setting {name} cannot be {value!r}: give {kind} from {self.low} to {self.high}."
            )
        return int(number) if self.whole else number


def _setting(default: object, help: str, **rule: Any) -> Any:
    return field(default=default, metadata={"rule": Rule(help, **rule)})


@dataclass(frozen=True)
class Settings:
    """How to segment. Sizes are in pixels of a 540-pixel field of view, and scale with the eye."""

    method: str = _setting("network", "How vessels are enhanced before clustering.", choices=tuple(ENHANCERS))
    optimizer: str = _setting("qio", "What places the cluster centres.", choices=(*OPTIMIZERS, "exact"))
    threshold_shift: int = _setting(
        0,
        "Grey levels added to the threshold. Below 0 adds faint vessels; above 0 removes them.",
        low=-120,
        high=120,
    )
    band: str = _setting("green", "The band of a colour photograph to use.", choices=BANDS)
    polarity: str = _setting(
        "auto", "Whether vessels are dark, or bright as in an angiogram.", choices=("auto", "dark", "bright")
    )
    field_diameter: float | None = _setting(
        None, "The eye's size: the width in pixels of an ordinary, uncropped field. Found if not given.",
        low=50, high=50_000, whole=False,
    )  # fmt: skip
    radius: float = _setting(8.0, "bottomhat: radius of the disc.", low=1, high=40, whole=False)
    denoise: float = _setting(
        0.0, "bottomhat: sigma of a blur before the closing, for a noisy camera.", low=0, high=5, whole=False
    )
    clip: float = _setting(
        96.0, "bottomhat: the percentile at which brightness is clipped.", low=50, high=100, whole=False
    )
    min_speck: float = _setting(
        30.0, "Specks with a smaller area are removed.", low=0, high=2000, whole=False
    )
    clusters: int = _setting(2, "Number of clusters. The brightest is vessel.", low=2, high=8)
    population: int = _setting(10, "Number of the optimiser's agents.", low=4, high=1000)
    cycles: int = _setting(100, "Most cycles in one run of the optimiser.", low=1, high=10_000)
    seed: int = _setting(0, "Seed of the optimiser's random numbers.", low=0, high=2**31 - 1)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if not (value is None and setting.default is None):
                object.__setattr__(self, setting.name, RULES[setting.name].check(setting.name, value))

    def to_json(self) -> str:
        """Return the text of a settings file."""
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n"

    def save(self, path: PathLike) -> None:
        """Write a settings file."""
        Path(path).expanduser().write_text(self.to_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: PathLike) -> "Settings":
        """Read a settings file. A setting that it leaves out keeps its default."""
        try:
            stored = json.loads(Path(path).expanduser().read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise ValueError(
                f"Cannot read settings from {path} ({error}): choose a JSON settings file."
            ) from error
        if not isinstance(stored, dict) or not isinstance(version := stored.pop("format_version", None), int):
            raise ValueError(f'{path} is not a settings file: it needs "format_version": {FORMAT_VERSION}.')
        if version > FORMAT_VERSION:
            raise ValueError(
                f"{path} has format_version {version}, newer than this release's {FORMAT_VERSION}: "
                "upgrade napari-fundus."
            )
        return resolve(stored)


RULES: dict[str, Rule] = {setting.name: setting.metadata["rule"] for setting in fields(Settings)}
SettingsLike: TypeAlias = Settings | Mapping[str, Any] | PathLike | None


class Changes(TypedDict, total=False):
    """The settings as keywords, for editors to offer. Functions name `method` and `optimizer` themselves."""

    threshold_shift: int
    band: str
    polarity: str
    field_diameter: float | None
    radius: float
    denoise: float
    clip: float
    min_speck: float
    clusters: int
    population: int
    cycles: int
    seed: int


def resolve(
    settings: SettingsLike, changes: Mapping[str, Any] | None = None, default: Settings | None = None
) -> Settings:
    """Return `settings`, read from its file if it is a path, with `changes` laid over it."""
    changes = changes or {}
    if isinstance(settings, Mapping):
        changes = {**settings, **changes}
        settings = None
    elif isinstance(settings, str | os.PathLike):
        settings = Settings.load(settings)
    for name in changes.keys() - RULES.keys():
        raise ValueError(f"There is no setting {name!r}: the settings are {', '.join(RULES)}.")
    return replace(settings or default or Settings(), **changes)


def including(changes: Changes, **named: str | None) -> dict[str, Any]:
    """Return the changes, with those of the named ones that were given."""
    return {**changes, **{name: value for name, value in named.items() if value is not None}}
