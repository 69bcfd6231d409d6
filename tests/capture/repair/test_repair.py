from urllib.parse import urlsplit

import pytest

from airflow_provider_monitor.capture.repair import propose_repair
from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.demo.stories import Feature
from airflow_provider_monitor.store.archive import Archive
from tests.capture.pages import article, cards, link, paragraphs, path, prose, slider, title
from tests.newspaper import Newspaper, serve, write_configs

CONFIG = """\
# The harbour desk.
url: {url}
pagination: {{next: a.older, max_pages: 2}}
filters:
  title:
    - css: article.card
      exclude: ['-1003$']
    - css: ul.opinion li
      pocket: views
    - css: .flash  # still there after the redesign
  content:
    - css: .story-text
      discard: [.plug]
  gallery:
    - css: .photo-gallery figure
"""
PLUG = "Our harbour guide, with every mooring and slipway on the estuary, is on sale at the front desk."


def proposal(room, config):
    return propose_repair(load_section(config), room.store, Archive(room.settings.archive))


def latest(room):
    documents = sorted(room.documents(), key=lambda document: document["revision"])
    return {(urlsplit(document["url"]).path, document["kind"]): document for document in documents}


def old_site(site):
    for number in range(30):
        site.add(
            path(number), article(number, f'<p class="plug">{PLUG}</p>' + slider(number) * (number == 1))
        )
    site.add("/page/2", cards([0]))
    opinion = f'<ul class="opinion"><li>{link(10)}<li>{link(11)}</ul>'
    flash = f'<p class="flash">{link(20)}</p>'
    return site.add("/", f'{flash}{cards(range(1, 5))}{opinion}<a class="older" href="/page/2">Older</a>')


def new_site(site):
    def rows(numbers):
        return "".join(f"<li><span>{link(number)}</span></li>" for number in numbers)

    for number in range(30):
        gallery = slider(number, "carousel", "frame") * (number == 6)
        text = prose(number, f'<p class="house-note">{PLUG}</p>{gallery}')
        site.add(
            path(number), f'<article><h1>{title(number)}</h1><section id="copy">{text}</section></article>'
        )
    river = f'<ol class="river">{rows(range(7, 1, -1))}</ol>'
    site.add("/page/2", f'<ol class="river">{rows([1, 0])}</ol>')
    views = "".join(f"<dt>{link(number)}</dt>" for number in (12, 10, 11))
    pager = '<a class="pager-next" href="/page/2">Next</a>'
    site.add("/", f'<p class="flash">{link(20)}</p>{river}<dl class="voices">{views}</dl>{pager}')


@pytest.mark.parametrize("name", ["local", "business", "sport"])
def test_the_demo_runs_green_after_a_repair_and_a_replay_corrects_it(room, name):
    paper = Newspaper(quiet=True)
    with serve(paper) as base:
        config = write_configs(room.configs, base) / f"{name}.yaml"
        room.run(config)
        assert (proposal(room, config).changed, proposal(room, config).text) == (False, config.read_text())
        paper.redesign()
        features = (Feature.PLAIN, Feature.GALLERIES, Feature.FIGURE)
        stories = [paper.publish(name, feature) for feature in features]
        assert room.run(config).broken
        requests = len(paper.requests)
        config.write_text(proposal(room, config).text)
        assert len(paper.requests) == requests
        room.run(config, replay=True)
        assert room.run(config).findings == []
        assert not proposal(room, config).changed
    documents, groups = latest(room), {story.path: story.group for story in paper.listed(name)}
    assert {document["extracted_by"] for document in documents.values()} == {"filter"}
    assert [documents[story.path, "article"]["text"] for story in stories] == [
        story.text for story in stories
    ]
    assert documents[stories[1].path, "gallery"]["text"].split("\n") == list(stories[1].captions)
    assert bool(load_section(config).groups) == any(groups.values())
    assert not any("sponsored" in address for address, _ in documents)


def test_a_new_tag_structure_keeps_exclusions_pockets_and_what_works(room, site):
    config = room.section(CONFIG.format(url=old_site(site)))
    assert not room.run(config).broken
    new_site(site)
    assert room.run(config).broken
    done = room.command("repair", config)
    assert done.returncode == 0
    assert "`css: article.card` gave 4 on" in done.stderr  # on the start page, and not 1 on the second
    assert "too few" not in done.stderr  # though `.flash` leads to one article only
    assert "known URLs still on it" in done.stderr
    assert "agrees with the delivered document on 10 of 10" in done.stderr
    assert "- css: .flash  # still there after the redesign\n" in done.stdout
    config.write_text(done.stdout)
    assert room.command("run", config, "--replay").returncode == 0
    assert room.run(config).findings == []
    documents, section = latest(room), load_section(config)
    assert documents[path(6), "article"]["text"].split("\n") == paragraphs(6)
    assert len(documents[path(6), "gallery"]["slides"]) == 3
    assert (path(3), "article") not in documents
    assert [rule.css for rule in section.filters.title if rule.pocket] == [".voices a"]
    assert (section.pagination.next.css, section.pagination.max_pages) == ("a.pager-next", 2)


def test_without_a_store_the_live_site_is_read(room, site):
    config = room.section(f"url: {old_site(site)}\nfilters:\n  title: article.card\n  content: .story-text\n")
    assert room.command("repair", config).stdout == config.read_text()
    new_site(site)
    config.write_text(room.command("repair", config).stdout)
    assert not room.home.exists()
    assert room.run(config).findings == []
    assert {document["extracted_by"] for document in room.documents()} == {"filter"}


def test_a_page_without_stories_gets_no_proposal(room, site):
    config = room.section(f"url: {site.add('/', '<p>We are moving house.</p>')}\nfilters:\n  title: .card\n")
    done = room.command("repair", config)
    assert (done.returncode, done.stdout) == (1, config.read_text())
    assert "No title filter can be proposed" in done.stderr
