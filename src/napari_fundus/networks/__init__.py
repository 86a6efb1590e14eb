"""The networks that ship in the package, each described once. docs/model-card.md says how they were made."""

from .runtime import Network

VESSELS = Network("vessels", inputs=("band", "inside"), outputs=("vessels",), stride=16)
FIELD = Network("field", inputs=("thumbnail",), outputs=("field", "findings"), stride=32, threads=1)

_A_VIEW = "colour", "inside", "vessels"
LANDMARKS = Network("landmarks", inputs=_A_VIEW, outputs=("places", "temporal"), stride=32, threads=2)
DISC = Network("disc", inputs=_A_VIEW, outputs=("disc",), stride=32, threads=1)
CLASSES = Network("classes", inputs=_A_VIEW, outputs=("classes",), stride=32)
WIDTHS = Network("widths", inputs=("profiles",), outputs=("widths",), stride=1, threads=1)
WIDENING = Network("widening", inputs=("before", "after"), outputs=("widening",), stride=1, threads=1)
ANATOMY = LANDMARKS, DISC, CLASSES, WIDTHS


def anatomy_fingerprint() -> str:
    """Return text that changes whenever a network behind the measures does."""
    return " ".join(network.fingerprint[:8] for network in ANATOMY)
