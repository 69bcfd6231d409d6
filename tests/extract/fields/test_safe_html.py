from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from airflow_provider_monitor.extract.dom.html import parse_markup
from airflow_provider_monitor.extract.fields.fields import safe_html

HARMLESS = {"html", "body", "p", "br", "em", "strong", "ul", "li", "table", "tbody", "tr", "td", "plaintext"}
TAGS = "p b i h2 a div ul li table td script style img svg math iframe noscript textarea title xmp plaintext"

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
tags = st.builds(
    "<{}{}{}>".format,
    st.sampled_from(["", "/"]),
    st.sampled_from(TAGS.split()),
    st.sampled_from(["", "/", " onclick=go()", ' href="javascript:go()"', ' title="</p><img>"']),
)
scraps = st.sampled_from(["quay", "<", ">", '"', "&lt;img&gt;", "<!--", "-->", "<![CDATA[", "<?", "\x00"])
prose = st.recursive(
    st.text("abcñ&", min_size=1, max_size=5).map(lambda word: word.replace("&", "&amp;")),
    lambda inner: st.builds(
        lambda tag, parts: f'<{tag} class="x">{"".join(parts)}</{tag}>',
        st.sampled_from(["p", "b", "i", "h2", "a", "div", "span", "nobr"]),
        st.lists(inner, max_size=3),
    ),
    max_leaves=8,
)


@seeded
@given(st.lists(tags | scraps, max_size=12).map("".join))
def test_any_markup_leaves_only_harmless_elements_with_no_attributes(markup):
    elements = list(parse_markup(f"<body>{safe_html(markup)}").iter(etree.Element))

    assert {element.tag for element in elements} <= HARMLESS
    assert not any(element.attrib for element in elements)


@seeded
@given(prose)
def test_no_letter_of_the_prose_is_lost(markup):
    def letters(source):
        return "".join(parse_markup(f"<body>{source}").text_content().split())

    assert letters(safe_html(markup)) == letters(markup)
