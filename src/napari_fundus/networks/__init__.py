"""The networks that ship in the package, each described once. docs/model-card.md says how they were made."""

from .runtime import Network

VESSELS = Network("vessels", inputs=("band", "inside"), outputs=("vessels",), stride=16)
FIELD = Network("field", inputs=("thumbnail",), outputs=("field", "findings"), stride=32, threads=1)
