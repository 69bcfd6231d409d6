# ruff: noqa: E501  (a sample of a page stays on one line)
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airflow_provider_monitor.extract.dom.html import parse_markup
from airflow_provider_monitor.extract.dom.text import lines_of


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        ("<div>A deal<h3>Next</h3></div>", ["A deal", "Next"]),
        ("<p><span>G</span>lobex buys <nobr>Init-Tech</nobr></p>", ["Globex buys Init-Tech"]),
        ("<p>Nord&shy;bank and Glo&#8203;bex&nbsp;AG</p>", ["Nordbank and Globex AG"]),
        ("<p>می\u200cخواهم</p>", ["می\u200cخواهم"]),
        ("<p>Glo&#x2063;bex and Hoo&#x61c;li</p>", ["Globex and Hooli"]),
        ("<p><x-a><template shadowrootmode=open>Acme</template></x-a><template>{x}</template>", ["Acme"]),
        ("<p>Acme</br>Globex</BR >Hooli</p>", ["Acme", "Globex", "Hooli"]),
        ("<span class=cap>At the quay</span><span class=by>Acme</span>", ["At the quay Acme"]),
        ("<p><b class=a>Mc</b><b class=a>Coy</b>, <b class=a>N</b><b class=b>EWS</b>", ["McCoy, NEWS"]),
        ("<div><svg><title>Icon</title><path d='M0'><p>Acme won</p></div>", ["Acme won"]),
        ("<p>Cafe\u0301<br>open</p>", ["Café", "open"]),
        ("<table><tr><td>Tide<td>High<tr><td>Wind<td>West</table>", ["Tide High", "Wind West"]),
        ("<p>Be<!-- cut -->fore<script>hidden()</script> and after</p>", ["Before and after"]),
        ("<html><body><p>One</p></body></html><p>Two</p>", ["One", "Two"]),
        ("<div>Acme</p>Globex</p><b>Hooli</b></div>", ["Acme Globex Hooli"]),
        ("<p>10<sup>6</sup> l, 10<sup>-3</sup> g, 10<sup>2.5</sup> t, 9 km<sup>2</sup>", ["10⁶ l, 10⁻³ g, 10^2.5 t, 9 km²"]),
        ("<p>$19<sup>99</sup>, 2<sup>1</sup>/<sub>2</sub>, 101<sub>2</sub>", ["$19⁹⁹, 2¹/2, 101₂"]),
        ("<p>Acme<sup><a href=#n>1</a></sup> and Globex<sup>TM</sup> in 2026<sup>3</sup>", ["Acme ¹ and Globex TM in 2026³"]),
        ("<p>CO<sub>2</sub> on the 3<sup>rd</sup>, XX<sup>e</sup>, <sup>14</sup>C", ["CO2 on the 3rd, XXe, 14C"]),
        ("<p>Now <del>20</del><ins>15</ins> or <s>9</s>7, <s>Acme</s>Globex", ["Now 20 15 or 9 7, Acme Globex"]),
        ("<p><b class=team>Rovers</b><b class=home>2</b><b class=away>1</b>", ["Rovers 2 1"]),
        ("<p><span class=c1>20</span><span class=c2>27</span> <b class=a>G</b><b class=b>7</b>", ["2027 G7"]),
        ("<p><a href=/a>Acme</a><a href=/g>Globex</a> <a href=/h>Hoo</a><a href=/h>Li</a>", ["Acme Globex HooLi"]),
        ("<p><math><mn>42</mn><annotation>42</annotation></math> berths", ["42 berths"]),
        ("<p><math><mn>3</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cups", ["3 1/2 cups"]),
        ("<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msqrt><mn>2</mn></msqrt></mfrac></math>", ["(a+1)/(√2)"]),
        ("<math><msup><mn>10</mn><mn>6</mn></msup><mo>=</mo><mfrac><mn>7</mn></mfrac></math>", ["10^6=7"]),
        ('<p><span style="display: block">Acme</span><span style="display:block">won</span>12', ["Acme", "won", "12"]),
        ('<p><span class="d-block">Acme</span><span class="x block">won</span>1<span class="inline-block">2</span>', ["Acme", "won", "12"]),
        ("<p>Paci\ufb01c \ufee3\ufeb0\ufeae مـيـنـاء الـ20", ["Pacific مزر ميناء الـ20"]),
        ("<p><span class=cap>في الميناء</span><span class=by>رويترز</span>", ["في الميناء رويترز"]),
        ("<p><b class=a>ב</b><b class=b>נמל</b> &rlm;<bdi>Acme</bdi>&lrm; \u2067אשדוד\u2069", ["בנמל Acme אשדוד"]),
        ("<title>Tab</title><article>With no body tag</article>", ["With no body tag"]),
    ],
)  # fmt: skip
def test_words_are_neither_glued_nor_split(markup, lines):
    assert lines_of(parse_markup(markup).body) == lines


words = st.text("abcßж語<&", min_size=1, max_size=6)
pieces = st.tuples(st.sampled_from(["span", "b", "x-word", "font"]), words)
blocks = st.tuples(
    st.sampled_from(["p", "div", "li", "h2", "section"]), st.lists(pieces, min_size=1, max_size=4)
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(blocks, min_size=1, max_size=5))
def test_each_block_is_one_line_whatever_inline_tags_cut_it(page):
    markup = "".join(
        f"<{block}>{''.join(f'<{tag}>{escape(word)}</{tag}>' for tag, word in inline)}</{block}>"
        for block, inline in page
    )

    assert lines_of(parse_markup(markup)) == ["".join(word for _, word in inline) for _, inline in page]


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        ('<div class="cap"><b>É</b></div><p>cluses reopen</p>', ["Écluses reopen"]),
        ("<div>Q</div><p>Who pays?</p>", ["Q", "Who pays?"]),
        ("<h2>A</h2><p>anchor</p><dl><dt>B</dt><dd>buoy</dd></dl>", ["A", "anchor", "B", "buoy"]),
    ],
)
def test_a_drop_cap_joins_its_word_and_a_label_does_not(markup, lines):
    assert lines_of(parse_markup(markup)) == lines
