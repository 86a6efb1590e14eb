"""The networks that ship in the package, each described once. docs/model-card.md says how they were made."""

from .runtime import Network

VESSELS = Network("vessels", inputs=("band", "inside"), outputs=("vessels",), stride=16)
INSPECTOR = Network("inspector", inputs=("band", "inside"), outputs=("findings",), stride=192, threads=1)
