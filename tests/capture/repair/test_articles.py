"""Which articles a repair judges by, and what it says when they are too old or too few."""

import pytest

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.demo.stories import Feature
from airflow_provider_monitor.model.health import FindingKind
from tests.capture.pages import article, cards, link, paragraphs, path
from tests.capture.repair.test_repair import latest, proposal
from tests.newspaper import Newspaper, serve, write_configs

CONFIG = "url: {}\nfilters:\n  title: article.card\n  content: .story-text\n"
UNCHECKED = "The content filters are unchecked."


@pytest.fixture
def paper():
    return Newspaper(quiet=True)


@pytest.fixture
def demo(room, paper):
    """The local section, run once before a redesign."""
    with serve(paper) as base:
        config = write_configs(room.configs, base) / "local.yaml"
        assert room.run(config).findings == []
        paper.redesign()
        yield config


@pytest.fixture
def config(room, site):
    """A section of twenty stories, run once."""
    for number in range(20):
        site.add(path(number), article(number))
    config = room.section(CONFIG.format(site.add("/", cards(range(20)))))
    assert room.run(config).findings == []
    return config


def redesign(site, new=(), name="copy"):
    """The old stories keep their layout."""
    for number in new:
        site.add(path(number), article(number, name=name))
    rows = "".join(f"<li>{link(number)}</li>" for number in (0, *new, *range(1, 20)))
    site.add("/", f'<ol class="river">{rows}</ol>')


def test_stored_articles_from_before_the_redesign_prove_nothing(room, demo):
    assert room.run(demo).broken
    repair = proposal(room, demo)
    assert repair.changed
    assert "content filters and gallery filters are unchecked" in repair.warnings[0]
    assert repair.evidence[-1] == repair.warnings[0]


def test_a_filter_from_one_article_says_so_and_health_and_a_second_repair_finish_it(room, paper, demo):
    paper.publish("local", Feature.FIGURE)  # it has no advert
    assert room.run(demo).broken
    repair = proposal(room, demo)
    assert "too few articles (1," in repair.warnings[0]
    demo.write_text(repair.text)
    story = paper.publish("local")

    (finding,) = room.run(demo).findings

    assert finding.kind == FindingKind.BOILERPLATE
    assert all(part in finding.message for part in ("“Advertisement ", "`.v2-advert`", story.path))
    demo.write_text(proposal(room, demo).text)
    room.run(demo, replay=True)
    assert room.run(demo).findings == []
    assert latest(room)[story.path, "article"]["text"] == story.text


def test_the_command_fetches_more_samples_than_are_stored(room, paper, demo):
    paper.publish("local", Feature.FIGURE)
    assert room.run(demo).broken
    done = room.command("repair", demo)
    assert (done.returncode, "too few" in done.stderr) == (0, False)
    demo.write_text(done.stdout)
    stories = [paper.publish("local") for _ in range(3)]
    assert room.run(demo).findings == []
    assert [latest(room)[s.path, "article"]["text"] for s in stories] == [s.text for s in stories]


def test_old_stories_that_keep_their_layout_leave_the_filters_unchecked(room, site, config):
    redesign(site)
    done = room.command("repair", config)
    assert (done.returncode, UNCHECKED in done.stderr) == (0, True)

    config.write_text(done.stdout)
    room.run(config)
    assert UNCHECKED in proposal(room, config).evidence[0]


def test_a_few_new_stories_under_a_pinned_old_one_are_sampled(room, site, config):
    redesign(site, new=(21, 22))
    done = room.command("repair", config)
    assert "too few articles (2," in done.stderr
    config.write_text(done.stdout)
    assert room.run(config).findings == []
    document = latest(room)[path(22), "article"]
    assert (document["extracted_by"], document["text"].split("\n")) == ("filter", paragraphs(22))


def test_new_stories_in_the_old_layout_check_the_filters(room, site, config):
    redesign(site, new=(21, 22, 23), name="story-text")
    room.run(config)
    repair = proposal(room, config)
    assert repair.warnings == ()
    assert "tried on 3 articles from after the listing changed" in repair.evidence[-1]


def test_a_name_that_also_holds_another_articles_text_is_not_discarded(room, site, config):
    facts = "<p>The wall is two miles long, and was built of granite in the reign of Queen Anne.</p>"
    site.add(path(21), article(21, '<div class="inset"><small>Advertisement</small> Buy rope</div>'))
    site.add(path(22), article(22, f'<div class="inset">{facts}</div>'))
    site.add("/", cards([21, 22, 0]))
    room.run(config)
    repair = proposal(room, config)
    assert load_section(config).source == repair.text
    assert "Buy rope" in repair.warnings[0]
