# ruff: noqa: E501  (a sample of a page stays on one line)
"""Text that only a script, a `noscript` or an `object` shows."""

import json

import pytest

SENTENCES = [
    f"The harbour board met on {day} and agreed that the northern quay must be mended before the winter storms,"
    " since the ferry has nowhere else to land and the island depends on it for all its food and fuel."
    for day in ("Monday", "Tuesday", "Friday")
]
BODY = "".join(f"<p>{sentence}</p>" for sentence in SENTENCES)
ABOUT = (
    "<div class=rail><p>"
    + "This paper is owned by its readers, who elect its board each year. " * 3
    + "</p></div>"
)
SLOT = "<div id=slot></div>"


def framed(inner):
    return f"<title>Quay</title><main><article><h1>Quay</h1><div class=text>{inner}</div></article></main>{ABOUT}"


def script(code):
    return f"<script>{code}</script>"


WHOLE_BODY = {
    "noscript": f"{SLOT}<noscript>{BODY}</noscript>",
    "noscript with a box": f"<noscript><div class=copy>{BODY}</div></noscript>",
    "the end in noscript": f"<p>{SENTENCES[0]}</p><noscript><p>{SENTENCES[1]}</p><p>{SENTENCES[2]}</p></noscript>",
    "a copy in noscript": f"{BODY}<noscript>{BODY}</noscript>",
    "an object that embeds nothing": f"<object>{BODY}</object>",
    "a document's fallback": f'<object data="/a.pdf" type="application/pdf">{BODY}</object>',
    "written": script(
        "<!--\n" + "".join(f"document.write('<p>' + \"{s}\" + '<\\/p>');\n" for s in SENTENCES) + "//-->"
    ),
    "written, with a fallback": script(f"document.write({json.dumps(BODY)})")
    + f"<noscript>{BODY}</noscript>",
    "filled": SLOT + script(f"document.getElementById('slot').innerHTML = `{BODY}`;"),
    "filled by jQuery": SLOT + script(f"$('#slot').html({json.dumps(BODY)});"),
    "filled from a template": f"{SLOT}<script type=text/template id=copy>{BODY}</script><noscript>{BODY}</noscript>"
    + script("slot.innerHTML = copy.textContent"),
    "a request for scripts": f"{BODY}<noscript>Please turn on JavaScript, or you will not see the comments under this story.</noscript>",
    "a request for a plug-in": f"{BODY}<object data=/a.swf><p>Ihr Browser kann dieses Video leider nicht zeigen, bitte versuchen Sie es später.</p></object>",
    "an advert": BODY + script("document.write('Offers <script src=/ad.js><\\/script>')"),
    "a script that decides": BODY + script("if (old) document.write('Get a newer phone.')"),
}


@pytest.mark.parametrize("inner", WHOLE_BODY.values(), ids=WHOLE_BODY)
@pytest.mark.parametrize("content", [(), ".text"])
def test_the_body_is_read_once_and_alone(read, inner, content):
    assert read(framed(inner), content=content).text.split("\n") == SENTENCES


def masked(text):
    code = bytes([0x2A, *(byte ^ 0x2A for byte in text.encode())]).hex()
    return f'<a href="/cdn-cgi/l/email-protection" data-cfemail="{code}">[email&#160;protected]</a>'


@pytest.mark.parametrize(
    ("inner", "shown"),
    [
        (masked("Jazz@Quay"), "Jazz@Quay"),
        (masked("café@quay"), "café@quay"),
        ('<span data-cfemail="zz">[email]</span>', "[email]"),
        (script(r"document.write('Caf\u00e9 \x41cme \ud83d\udea2')"), "Café Acme 🚢"),
        (script(r"document.write('Ac\x03me')"), "Acme"),
        ("<object><a href=/acme>Acme</a></object>", "Acme"),
    ],
)
def test_a_name_stays_in_its_sentence(read, inner, shown):
    assert f"The festival {shown} opens." in read(framed(f"{BODY}<p>The festival {inner} opens.</p>")).text
