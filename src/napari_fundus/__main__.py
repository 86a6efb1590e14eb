"""`python -m napari_fundus` is the command `napari-fundus`."""

from .cli import app

if __name__ == "__main__":
    app(prog_name="napari-fundus")
