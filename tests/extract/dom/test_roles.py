import pytest

from airflow_provider_monitor.extract.dom.html import parse_markup
from airflow_provider_monitor.extract.dom.roles import is_hidden, is_invisible


@pytest.mark.parametrize(
    ("attributes", "hidden", "invisible"),
    [
        ("hidden", True, True),
        ('style="color: red; DISPLAY : none"', True, True),
        ('style="visibility: hidden"', True, True),
        ('class="box d-none"', True, True),
        ('class="is-hidden"', True, True),
        ('class="sr-only"', False, True),
        ('class="visuallyHidden"', False, True),
        ('class="offscreen"', False, True),
        ('class="hidden md:block"', False, False),
        ('class="d-none d-lg-flex"', False, False),
        ('class="overflow-hidden md:sr-only"', False, False),
        ('style="visibility: hidden; animation-name: none"', False, False),
    ],
)
def test_what_a_reader_does_not_see(attributes, hidden, invisible):
    box = parse_markup(f"<div {attributes}>Text</div>").find(".//div")
    assert (is_hidden(box), is_invisible(box)) == (hidden, invisible)
