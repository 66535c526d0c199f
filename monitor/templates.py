"""The Jinja2 templates in reports/."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined, select_autoescape


@cache
def environment() -> Environment:
    """Templates named *.html.j2 or *.xml.j2 escape every value."""
    return Environment(
        loader=FunctionLoader(lambda name: (files("monitor.reports") / name).read_text(encoding="utf-8")),
        autoescape=select_autoescape(["html.j2", "xml.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
