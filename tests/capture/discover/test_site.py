"""A discovered site has the outlet's sections and no others, and delivers every story once with no edit."""

from contextlib import ExitStack

import pytest

from airflow_provider_monitor.capture.discover.batch import Verdict, import_outlets
from airflow_provider_monitor.capture.discover.folders import SiteFolders
from airflow_provider_monitor.capture.discover.outlets import Outlet as Row
from airflow_provider_monitor.capture.discover.site import Limits, SameOutletError, discover, saved_candidates
from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.config.loader import load_fleet
from airflow_provider_monitor.model.errors import ConfigError
from tests.capture.pages import article, cards, page, path
from tests.outlets import Outlet


def discovered(outlet, root, max_requests=400, url=None):
    site = (sites := SiteFolders(root)).for_outlet(row := Row(url or outlet.url, "paper"))
    draft = discover(row, site, Limits(Fetch(delay=0), max_requests))
    draft.write(site, sites)
    return draft


def texts(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_an_import_delivers_every_story_once_and_can_be_resumed(room, tmp_path):
    with ExitStack() as stack:
        outlets = [stack.enter_context(Outlet(number, desks=2)) for number in (0, 7)]
        rows = [f"{each.name};{each.url};Spanish;es, tier 1" for each in outlets]
        rows[1] = rows[1].replace("http://", "")
        rows += [f"Gone;{outlets[0].url}gone/;;", "Typo;n/a;;", f"Again;{outlets[1].url};;"]
        (sheet := tmp_path / "outlets.csv").write_text("\n".join(["Name;Website;Language;Tags", *rows]))
        arguments = "import", sheet, "--into", room.configs, "--delay", 0, "--jobs", 1

        first = room.command(*arguments)
        verdicts = [line.split("  ")[0] for line in first.stdout.splitlines()[1:]]
        assert (first.returncode, verdicts) == (1, ["ready"] * 2 + ["needs a look"] + ["failed"] * 2)
        assert "404" in first.stdout
        sections = load_fleet([room.configs]).sections
        expected = {url for each in outlets for url in (each.url, *each.sections)}
        assert {section.url[0] for section in sections} == expected | {f"{outlets[0].url}news.xml"}
        assert {(each.tags, each.language, each.watch) for each in sections} == {
            (("es", "tier 1"), "es", "auto")
        }

        sheet.write_text("\n".join(rows[:2]))
        before = [len(each.requests) for each in outlets]
        assert room.command(*arguments).stdout.count("ready") == 2
        assert [len(each.requests) for each in outlets] == before

        assert not [finding for section in sections for finding in room.run(section.path).findings]
        assert room.titles() == sorted(title for each in outlets for title in each.titles)


def test_a_second_discovery_adds_only_what_is_new_and_wanted(tmp_path):
    with Outlet(4, desks=2) as outlet:
        discovered(outlet, tmp_path)
        unwanted = tmp_path / "paper" / f"{next(iter(outlet.stories))}.yaml"
        unwanted.rename(unwanted.with_suffix(".yaml.off"))
        before = texts(tmp_path / "paper")
        assert not discovered(outlet, tmp_path).files
        outlet.publish("travel", 3)
        assert list(discovered(outlet, tmp_path).files) == ["travel.yaml"]
    assert texts(tmp_path / "paper") == before | {"travel.yaml": f"name: Travel\nurl: {outlet.url}travel/\n"}


def test_a_section_that_could_not_be_read_needs_a_look(tmp_path):
    with Outlet(20, desks=2) as outlet:
        url = outlet.add(f"/{list(outlet.stories)[1]}/", status=403)
        [doubt] = discovered(outlet, tmp_path).doubts
    assert url in doubt
    assert SiteFolders(tmp_path).find(outlet.url).doubts == [doubt]


def test_no_page_of_a_menu_is_left_out_unsaid(site, tmp_path):
    desks = {"/latest/": range(6), "/port/": range(3), "/town/": range(3, 6), "/polls/2027/": range(6, 9)}
    desks |= {"/arts/": range(9, 12), "/about/": ()}
    desks |= (misleading := dict.fromkeys(["/advertising/", "/jobs/", "/people/royals/"], range(12, 15)))
    labels = {"/arts/": "Books, film, music, stage and screen", "https://sport.example.org/": "Sport"}
    menu = "".join(f'<a href="{href}">{labels.get(href, "Desk")}</a>' for href in desks | labels)
    for href, numbers in (desks | {"/": range(2)}).items():
        home = site.add(href, page(f"<nav>{menu}</nav><main>{cards(numbers)}</main>").page.body)
    for number in range(15):
        site.add(path(number), page(article(number)).page.body)

    doubts = discovered(None, tmp_path, url=home).doubts

    assert [doubt.split()[0] for doubt in doubts] == [home + href[1:] for href in misleading]
    written = texts(tmp_path / "paper")
    assert set(written) == {
        f"{stem}.yaml" for stem in ("_site", "front", "port", "town", "polls-2027", "arts")
    }
    for href in ("/latest/", "/about/", "sport.example.org/"):
        assert f"{href}: " in written["_site.yaml"]


def test_an_outlet_gets_no_second_site_and_is_not_ready_with_one_section(tmp_path):
    with Outlet(4, desks=2) as outlet:
        (tmp_path / "desk").mkdir()
        (tmp_path / "desk/one.yaml").write_text(f"url: {next(iter(outlet.sections))}")
        [row] = import_outlets([Row(outlet.url)], tmp_path, Limits(Fetch(delay=0), 400), jobs=1)
        assert (row.verdict, row.sections) == (Verdict.NEEDS_A_LOOK, 1)

        former = outlet.add("/former", status=301, headers={"Location": outlet.url})
        [doubt] = discovered(outlet, tmp_path, url=former).doubts
        assert "`desk` polls it" in doubt
        with pytest.raises(SameOutletError):
            discovered(outlet, tmp_path, url=outlet.add("/other", status=301, headers={"Location": "/"}))


def test_the_requests_are_bounded_and_what_was_not_tried_is_reported(tmp_path):
    with Outlet(20) as outlet:
        draft = discovered(outlet, tmp_path, max_requests=8)
        assert len([path for path in outlet.paths() if path != "/robots.txt"]) == 8
    assert "past --max-requests" in draft.doubts[0]


def test_a_broken_file_of_the_outlet_is_not_drafted_again(tmp_path):
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper" / "sport.yaml").write_text("url: https://www.example.com/sport/\ntitel: x")
    sites = SiteFolders(tmp_path)
    assert sites.for_outlet(Row("example.org", "Paper")).path.name == "example-org"
    with pytest.raises(ConfigError, match="titel"):
        sites.for_outlet(Row("example.com"))


@pytest.mark.parametrize(
    ("menu", "kept"),
    [
        ("/world/ /tag/storm/ /author/ann/ /shop/ /about/ /topics/storm/ /oauth/start", "/world/"),
        ("/topic/ai/ /topic/cloud/ /topic/data/ /tag/storm/", "/topic/ai/ /topic/cloud/ /topic/data/"),
        ("/?cat=12 /2027/01/02/vote /report.pdf /world /world/index.html", "/?cat=12 /world"),
        (
            "//sport.news.example.com/ //shop.news.example.com/ //example.org/world/",
            "https://sport.news.example.com/",
        ),
    ],
)
def test_the_candidates_of_a_saved_page(tmp_path, menu, kept):
    home, links = "https://news.example.com", "".join(f'<a href="{href}">Desk</a>' for href in menu.split())
    (file := tmp_path / "front.html").write_bytes(page(f"<nav>{links}</nav>{cards(range(4))}").page.body)
    found = {each.url.removeprefix(home) for each in saved_candidates(f"{home}/", file) if not each.reason}
    assert found == {*kept.split(), "/harbour/"}
