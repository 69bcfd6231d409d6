import html
import json

import pytest

from airflow_provider_monitor.config.loader import load_section
from tests.capture.pages import cards, path, prose, title
from tests.capture.repair.test_repair import latest, proposal
from tests.newspaper import Newspaper, serve, write_configs

OLD, NEW = range(8), range(10, 14)
NAMES = ("Ann Reed", "Bo Lund", "Cy Marsh", "Di Holt", "Ed Vane")
DECOYS = '<nav><a class="tab" href="/">Harbour</a> <b class="offer">9.99</b></nav>'


def writer(number):
    return NAMES[number % len(NAMES)]


def publish(site, numbers, markup):
    for n in numbers:
        body = f'<main><h1>{title(n)}</h1>{markup(n)}<div class="story-text">{prose(n)}</div></main>'
        site.add(path(n), DECOYS + body)


def started(room, site, field, markup, name="it"):
    """A section that has delivered the old stories."""
    publish(site, OLD, markup)
    filters = "filters:\n  title: article.card\n  content: .story-text\n"
    fields = f"fields:\n  # Wanted by the desk.\n  {name}: {field}\n" if field else ""
    config = room.section(f"url: {site.add('/', cards(OLD))}\nlanguage: en\n{filters}{fields}")
    assert not room.run(config).broken
    return config


def values(room, name, numbers):
    documents = latest(room)
    found = [documents[path(number), "article"] for number in numbers]
    return [document.get(name, document["fields"].get(name)) for document in found]


def price(name):
    return lambda n: f'<span class="{name}">£{n + 20}.50</span>'


MOVES = {
    "a price": ("it", "{css: .price, type: price}", price("price"), price("amount"), lambda n: n + 20.5),
    "a required text": (
        "it",
        "{css: .place, required: true}",
        lambda n: f'<b class="place">Pier {n}</b>',
        lambda n: f"<dl><dt>Berth</dt><dd>North</dd><dt>Where</dt><dd>Pier {n}</dd></dl>",
        lambda n: f"Pier {n}",
    ),
    "to an attribute": (
        "it",
        ".ref",
        lambda n: f'<b class="ref">R-{n}</b>',
        lambda n: f'<div class="tools" data-code="R-{n}"></div>',
        lambda n: f"R-{n}",
    ),
    "from an attribute": (
        "it",
        "{css: .map, attr: data-at, type: geopoint}",
        lambda n: f'<div class="map" data-at="50.{n},4.1"></div>',
        lambda n: f'<span class="spot">50.{n},4.1</span>',
        lambda n: f"50.{n},4.1",
    ),
    "a link": (
        "it",
        "{xpath: '//a[@class=\"source\"]', type: url}",
        lambda n: f'<a class="source" href="https://example.org/{n}">Source</a>',
        lambda n: f'<a class="origin" href="https://example.org/{n}">Minutes</a>',
        lambda n: f"https://example.org/{n}",
    ),
    "a date": (
        "published",
        "{css: time.first, attr: datetime, required: true}",
        lambda n: f'<time class="first" datetime="2020-03-{n + 10}T08:00Z"></time>',
        lambda n: (
            '<time class="edited" datetime="2020-04-01T09:00Z"></time>'
            f'<time class="issued" datetime="2020-03-{n + 10}T08:00Z"></time>'
        ),
        lambda n: f"2020-03-{n + 10}T08:00:00+00:00",
    ),
    "several authors": (
        "authors",
        ".pen",
        lambda n: f'<i class="pen">{writer(n)}</i><i class="pen">{writer(n + 1)}</i>',
        lambda n: f'<ul class="team"><li>{writer(n)}<li>{writer(n + 1)}</ul>',
        lambda n: [writer(n), writer(n + 1)],
    ),
}


@pytest.mark.parametrize(("name", "field", "old", "new", "value"), MOVES.values(), ids=MOVES)
def test_a_field_is_found_again_by_its_old_values(room, site, name, field, old, new, value):
    config = started(room, site, field, old, name)
    publish(site, [*OLD, *NEW], new)
    site.add("/", cards(NEW))  # the old stories are no longer listed

    done = room.command("repair", config)

    assert done.returncode == 0
    assert "gives the earlier value on 3 of 3" in done.stderr
    assert "# Wanted by the desk." in done.stdout
    config.write_text(done.stdout)
    room.run(config, replay=True)
    assert not room.run(config).broken
    assert values(room, name, [*OLD, *NEW]) == [value(number) for number in [*OLD, *NEW]]
    assert {document["revision"] for document in room.documents()} == {1}
    assert proposal(room, config).evidence[0].startswith("Nothing is broken")


def test_a_value_that_moved_to_json_is_found_and_the_cost_to_replays_is_said(room, site):
    config = started(room, site, "{css: .price, type: price}", price("price"))
    script = '<script type="application/json">{}</script>'
    publish(site, OLD, lambda n: script.format(json.dumps({"offer": {"cost": n + 20.5}})))
    done = room.command("repair", config)
    config.write_text(done.stdout)
    assert str(load_section(config).fields["it"]) == "json: offer.cost"
    assert "A replay would read them without it" in done.stderr


def test_a_field_of_the_site_loses_its_attribute(room, site):
    room.section("").with_stem("_site").write_text(
        "fetch: {delay: 0, strategy: http}\nfields:\n  it: {css: .map, attr: data-at, required: true}\n"
    )
    config = started(room, site, None, lambda n: f'<div class="map" data-at="Pier {n}"></div>')
    publish(site, [*OLD, *NEW], lambda n: f'<span class="spot">Pier {n}</span>')
    site.add("/", cards(NEW))
    config.write_text(room.command("repair", config).stdout)
    room.run(config)
    assert values(room, "it", NEW) == [f"Pier {number}" for number in NEW]
    assert load_section(config).fields["it"].required


def test_without_an_old_copy_a_field_is_found_by_name_and_kind_and_is_to_be_checked(room, site):
    config = started(room, site, "{css: .price, type: price}", price("price"))
    publish(
        site, NEW, lambda n: f'<i class="price-plan">4.00</i><b class="likes">{n}</b>{price("net-price")(n)}'
    )
    site.add("/", cards([*NEW, *OLD]))
    room.run(config)
    repair = proposal(room, config)
    assert "Check the field `it`" in repair.warnings[0]
    config.write_text(repair.text)
    room.run(config, replay=True)
    assert values(room, "it", [*OLD, *NEW]) == [number + 20.5 for number in [*OLD, *NEW]]


@pytest.mark.parametrize(
    "new",
    [lambda n: f'<b class="likes">{n}</b>', lambda n: price("old-price")(n + 5) + price("sale-price")(n)],
    ids=["gone", "two as likely"],
)
def test_an_optional_field_that_stopped_and_has_no_clear_place_fails(room, site, new):
    config = started(room, site, "{css: .price, type: price}", price("price"))
    publish(site, NEW, new)
    site.add("/", cards([*NEW, *OLD]))
    room.run(config)
    repair = proposal(room, config)
    assert (repair.has_failed, repair.changed) == (True, False)
    assert "The field `it` has no value on 4 of the newest articles" in repair.evidence[0]


def test_a_field_that_now_matches_another_thing_is_mended(room, site):
    config = started(room, site, "main b", lambda n: f"<b>Pier {n}</b>")
    publish(site, OLD, lambda n: f'<b>Listen</b><span class="spot">Pier {n}</span>')
    site.add("/", cards(OLD, "tile"))
    done = room.command("repair", config)
    config.write_text(done.stdout)
    assert "has a wrong value" in done.stderr
    assert load_section(config).fields["it"].css == ".spot"


def test_a_value_that_lost_its_label_is_proposed_for_checking(room, site):
    config = started(room, site, ".pen", lambda n: f'<b class="pen">By {writer(n)}</b>')
    publish(site, OLD, lambda n: f'<b class="who">{writer(n)}</b>')
    done = room.command("repair", config)
    assert "it: '.who, .pen'" in done.stdout
    assert "written in another way" in done.stderr


def test_a_field_that_few_articles_have_is_not_broken_by_its_absence(room, site):
    config = started(room, site, ".price", lambda n: price("price")(n) * (n == 3))
    publish(site, NEW, lambda n: "")
    site.add("/", cards([*NEW, *OLD]))
    done = room.command("repair", config)
    assert (done.returncode, done.stdout) == (0, config.read_text())
    assert "Nothing is broken" in done.stderr


def test_a_place_that_would_give_a_value_to_articles_that_had_none_is_not_taken(room, site):
    def box(name, number):
        return f'<div class="{name}"><b class="figure">{number + 20} knots</b></div>'

    config = started(room, site, ".wind b", lambda n: box("wind" if n % 2 else "speed", n))
    publish(site, OLD, lambda n: box("gusts" if n % 2 else "speed", n))
    config.write_text(room.command("repair", config).stdout)
    assert load_section(config).fields["it"].css == ".gusts > b, .wind b"


def test_a_field_that_few_articles_have_is_mended_by_those_few(room, site):
    config = started(room, site, ".price", lambda n: price("price")(n) * (n in (3, 7)))
    publish(site, [*OLD, *NEW], lambda n: price("amount")(n) * (n in (3, 7)))
    site.add("/", cards([*NEW, *OLD]))
    assert "it: '.amount, .price'" in room.command("repair", config).stdout


def test_a_field_that_no_page_has_is_called_unchecked(room, site):
    repair = proposal(room, started(room, site, ".price", lambda n: ""))
    assert (repair.has_failed, repair.changed) == (False, False)
    assert "unchecked" in repair.evidence[0]


FIELDS = """
fields:
  title: h1.story-title
  authors: {css: .author, required: true}
  published: {css: .byline time, attr: datetime}
  desk: a.label
  lead: {css: .standfirst, type: safe html}
"""


def test_the_demos_fields_are_mended_from_stored_pages(room):
    paper = Newspaper(quiet=True)
    with serve(paper) as base:
        config = write_configs(room.configs, base) / "local.yaml"
        config.write_text(config.read_text() + FIELDS)
        room.run(config)
        paper.redesign()
        stories = [paper.publish("local") for _ in range(6)]
        assert room.run(config).broken
        repair = proposal(room, config)
        assert not repair.has_failed, repair.evidence
        config.write_text(repair.text)
        room.run(config, replay=True)
        assert room.run(config).findings == []
    for story in stories:
        document = latest(room)[story.path, "article"]
        assert (document["title"], document["authors"]) == (story.title, [story.author])
        assert document["fields"]["desk"] == "Local"
        assert story.standfirst in html.unescape(document["fields"]["lead"])
    assert not any("no value" in line for line in proposal(room, config).evidence)
