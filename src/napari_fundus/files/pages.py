"""HTML and Markdown pages, from the templates beside this module. Users' text is escaped."""

import math
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from .._version import __version__
from .writing import write_atomically


def write_page(path: Path, template: str, **values: Any) -> None:
    write_atomically(path, render(template, **values).encode(errors="backslashreplace"))


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(version=__version__, **values)


def brief(value: object) -> str:
    """Return a table's cell as text, with no more digits than a reader wants."""
    if not isinstance(value, float):
        return "" if value is None or isinstance(value, jinja2.Undefined) else str(value)
    if math.isnan(value):
        return ""
    if 0 < abs(value) < 1e-3:
        return f"{value:.1e}"
    return f"{value:.3f}" if abs(value) < 10 else f"{value:.2f}"


def _as_plain_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#|~$!]", r"\\\g<0>", " ".join(text.split()))


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__)
    templates = jinja2.Environment(
        loader=loader,
        autoescape=jinja2.select_autoescape(),
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"brief": brief, "markdown": _as_plain_markdown}
    return templates
