"""Recognises the links and buttons that lead on: to the next page, to more stories, to the next slide."""

import re

from airflow_provider_monitor.extract.cards.names import name_words, telling_words
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.locate import select
from airflow_provider_monitor.extract.selectors.across_pages import own_names, root_of
from airflow_provider_monitor.extract.selectors.derive import derive_selectors
from airflow_provider_monitor.extract.text import line_of

_ONWARD_WORDS = frozenset({"next", "older", "forward"})
_ONWARD = re.compile(
    r"\W*(?:next|older|siguientes?|suivante?s?|page suivante|weiter|nächste\w*|ältere|volgende|successiv[ao]"
    r"|avanti|próxim[ao]|seguinte|nästa|neste|następn\w+|sonraki|далее|следующ\w+|次へ|次のページ|下一页|다음)"
    r"(?: \w+)?\W*|[›»→>]",
    re.IGNORECASE,
)
_MORE = re.compile(
    r"\W*(?:(?:load|show|view|see) (?:\d+ )?(?:more|older)|more (?:stories|articles|news|posts|results)"
    r"|(?:cargar|mostrar|ver) más|(?:carregar|ver) mais|(?:voir|afficher|charger) plus"
    r"|(?:mostra|carica) altr\w|meer laden|показать ещ[её]|もっと見る|加载更多|더보기"
    r"|(?:mehr|weitere)(?: \w+)? (?:laden|anzeigen))(?: \w+){0,2}\W*",
    re.IGNORECASE,
)


def controls_in(element: Element) -> list[Element]:
    return select("a, button, [role=button]", element)


def leads_on(control: Element) -> bool:
    names = name_words(control) | telling_words(f"{control.get('rel', '')} {control.get('id', '')}")
    return bool(names & _ONWARD_WORDS) or any(map(_ONWARD.fullmatch, _labels(control)))


def loads_more(control: Element) -> bool:
    names = name_words(control) | telling_words(control.get("id", ""))
    return {"load", "more"} <= names or "loadmore" in names or any(map(_MORE.fullmatch, _labels(control)))


def onward_names(control: Element) -> list[str]:
    """Selectors that say "next" themselves. Any other might match "previous" one page later."""
    parents = [f"{css} > {control.tag!s}" for css in own_names(control.xpath(".."))]
    labels = [
        f'{control.tag!s}[{name}="{label}"]'
        for name in ("aria-label", "title")
        if re.fullmatch(r"[^\W\d]+(?: [^\W\d]+){0,4}", label := control.get(name, ""))
    ]
    named = [css for css in [*own_names([control]), *parents] if _says(css) & {*_ONWARD_WORDS, "more"}]
    return named + labels


def button_selector(button: Element) -> str | None:
    root = root_of(button)
    alone = (css for css in onward_names(button) if select(css, root) == [button])
    others = (element for element in root.iter("*") if element is not button)
    return next(alone, None) or next(iter(derive_selectors([button], others, strict=True)), None)


def _says(css: str) -> frozenset[str]:
    return telling_words(css.replace("[", " "))  # in a class name, a bracket marks a state


def _labels(control: Element) -> list[str]:
    return [line_of(control), control.get("aria-label", ""), control.get("title", "")]
