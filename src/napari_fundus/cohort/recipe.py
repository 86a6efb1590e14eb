"""All that decides a mask, besides its photograph."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property

from ..networks import FIELD
from ..vessels.enhancers import ENHANCERS
from ..vessels.settings import Settings


@dataclass(frozen=True)
class Recipe:
    """Settings, and the fingerprint of each network that they use. Other networks may come and go."""

    settings: Settings
    networks: Mapping[str, str]

    @classmethod
    def today(cls, settings: Settings) -> "Recipe":
        used = filter(None, (FIELD, ENHANCERS[settings.method].network))
        return cls(settings, {network.name: network.fingerprint for network in used})

    @cached_property
    def key(self) -> str:
        """A digest that a setting added later, at its default, leaves as it is."""
        defaults = asdict(Settings())
        chosen = {name: value for name, value in asdict(self.settings).items() if value != defaults[name]}
        return hashlib.sha256(json.dumps([chosen, self.networks], sort_keys=True).encode()).hexdigest()[:16]

    def differences(self, new: "Recipe") -> list[str]:
        old = asdict(self.settings)
        settings = [
            f"{name} {old[name]}, not {now}" for name, now in asdict(new.settings).items() if old[name] != now
        ]
        return settings or (["another release's weights"] if self.networks != new.networks else [])
