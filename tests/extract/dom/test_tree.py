from airflow_provider_monitor.extract.dom.html import parse_markup
from airflow_provider_monitor.extract.dom.tree import (
    Inherited,
    common_ancestor,
    outermost,
    walk,
    with_ancestors,
)

BODY = parse_markup("<div><p><b>1</b></p><!-- note --><ul><li><b>2<i><b>3</b></i></b></ul></div>").body


def tags(elements):
    return " ".join(element.tag for element in elements)


def has(tag):
    return lambda element: element.tag == tag


def test_skip_leaves_out_an_element_and_stop_only_its_descendants():
    assert tags(walk(BODY)) == "div p b ul li b i b"
    assert tags(walk(BODY, skip=has("p"), stop=has("li"))) == "div ul li"


def test_outermost_looks_neither_into_a_match_nor_into_what_is_skipped():
    assert [b.text for b in outermost(BODY, has("b"))] == ["1", "2"]
    assert [b.text for b in outermost(BODY, has("b"), skip=has("p"))] == ["2"]


def test_ancestors():
    one, two, three = BODY.iter("b")
    assert common_ancestor([one, three]).tag == "div"
    assert common_ancestor([three, two]) is two
    assert {element.tag for element in with_ancestors([one])} == {"b", "p", "div", "body", "html"}


def test_an_inherited_value_needs_no_recursion():
    deepest = parse_markup("<div>" * 1500 + "<p>Text").find(".//p")
    assert Inherited(0, lambda depth, _: depth + 1)[deepest] == 1503
