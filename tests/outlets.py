"""Made-up outlets on loopback. An outlet's number decides its menus, cards, addresses, feeds and sitemaps."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

from tests.rendering import Site

_DESKS = ("politics", "business", "sport", "culture", "science", "local", "world")
_WHO = [
    "Council",
    "Harbour board",
    "Ferry firm",
    "School trust",
    "Rowing club",
    "Museum",
    "Water company",
    "Choir",
]
_DOES = ["backs", "delays", "questions", "funds", "drops", "revives", "defends", "unveils"]
_WHAT = [
    "bridge",
    "market",
    "festival",
    "library",
    "sea wall",
    "tram line",
    "clinic",
    "boatyard",
    "park",
    "pier",
]
_PER_PAGE = 4

_MENUS = (
    ("<nav><ul>{}</ul></nav>", "<li>{}</li>"),
    ('<div class="main-menu">{}</div>', "<span>{}</span> "),
    ("<table><tr>{}</tr></table>", "<td>{}</td>"),  # nothing says that this is a menu
)
_LISTS = (
    ("<main>{}</main>", '<article class="card"><h2><a href="{path}">{title}</a></h2><p>{lead}</p></article>'),
    ('<ul class="news">{}</ul>', '<li><a href="{path}">{title}</a></li>'),
    ('<div id="river">{}</div>', '<div class="teaser"><a href="{path}"><h3>{title}</h3></a>{tag}</div>'),
    (
        '<table class="stories">{}</table>',
        '<tr><td class="headline"><a href="{path}">{title}</a></td><td>{tag}</td></tr>',
    ),
    (
        '<section class="feed">{}</section>',
        '<div class="item"><p class="title"><a href="{path}">{title}</a></p></div>',
    ),
)
_BODIES = (
    '<article><h1>{}</h1><div class="story-body">{}</div></article>',
    '<main><h1>{}</h1><section itemprop="articleBody">{}</section></main>',
    '<div id="content"><h1 class="entry-title">{}</h1><div class="entry-content">{}</div></div>',
)
# A section's address, and a story's.
_ADDRESSES = (
    ("/{desk}/", "/{desk}/{slug}-{id}"),
    ("/category/{desk}/", "/{day:%Y/%m/%d}/{slug}-{id}/"),
    ("/{desk}/index.html", "/{desk}/{id}.html"),
    ("/list.php?desk={desk}", "/story.php?id={id}"),
)


@dataclass(frozen=True)
class Story:
    path: str
    title: str
    paragraphs: tuple[str, ...]
    published: datetime


class Outlet(Site):
    """Each also has pages that are no sections: tags, authors, a shop, "about" and the latest stories."""

    def __init__(self, number, desks=3):
        super().__init__()
        self.number, self.name, self.url = number, f"Courier {number}", self.add("/")
        self.stories = {}
        self._section, self._story = _ADDRESSES[number % len(_ADDRESSES)]
        self._random = random.Random(number)
        names = self._random.sample(_DESKS, desks)
        if number % 4 == 0:  # only its parent's menu links to it
            names.append(f"{names[0]}/regional")
        for desk in names:
            self.publish(desk, 6 if number % 2 else 4)
        if number % 3 == 0:  # only the news sitemap has these
            self.publish(None, 2)

    @property
    def sections(self):
        return {self.url + self._path(desk)[1:] for desk in self.stories if desk}

    @property
    def titles(self):
        return sorted(story.title for stories in self.stories.values() for story in stories)

    def publish(self, desk, count):
        for _ in range(count):
            self.stories.setdefault(desk, []).insert(0, story := self._new_story(desk or "wire"))
            body = _BODIES[self.number % 7 % len(_BODIES)].format(
                story.title, "".join(map("<p>{}</p>".format, story.paragraphs))
            )
            head = f'<meta property="article:published_time" content="{story.published.isoformat()}">'
            self._page(story.path, story.title, body, head)
        self._add_listings()
        self._add_feeds()

    def _new_story(self, desk):
        pick, id_ = self._random.choice, 1000 * (self.number + 1) + len(self.titles)
        words = f"{pick(_WHO)} {pick(_DOES)} the {pick(_WHAT)} plan"
        paragraphs = tuple(
            f"The {pick(_WHO).lower()} {pick(_DOES)} the {pick(_WHAT)} and {pick(_DOES)} the {pick(_WHAT)},"
            f" which {self._random.randrange(9000)} people near the {pick(_WHAT)} had"
            f" asked for in petition {id_}."
            for _ in range(5)
        )
        published = datetime.now(UTC).replace(microsecond=0) - timedelta(minutes=200 - len(self.titles))
        path = self._story.format(desk=desk, slug=words.lower().replace(" ", "-"), id=id_, day=published)
        return Story(path, f"{words} after vote {id_}", paragraphs, published)

    def _add_listings(self):
        desks = {desk: stories for desk, stories in self.stories.items() if desk}
        newest = [stories[0] for stories in desks.values()]
        second = [story for stories in desks.values() for story in stories[1:2]]
        self._page("/", self.name, self._list(newest), self._feed_link("/rss.xml") * (self.number % 5 == 1))
        for path in ("/latest/", "/tag/harbour/", "/author/desk/"):
            self._page(path, "Latest", self._list(newest + second))
        for path in ("/about/", "/shop/", "/weather/"):
            self._page(path, path.strip("/").title(), "<p>Nothing here is news.</p>")
        for desk, stories in desks.items():
            menu = self._menu({each: self._path(each) for each in desks if each.startswith(f"{desk}/")})
            for page, start in enumerate(range(0, len(stories), _PER_PAGE), 1):
                onward = f'<a rel="next" href="{self._path(desk, page + 1)}">Older</a>' * (
                    start + _PER_PAGE < len(stories)
                )
                feed = self._feed_link(f"/feeds/{desk}.xml") * (self.number % 5 == 2)
                self._page(
                    self._path(desk, page),
                    desk.title(),
                    menu + self._list(stories[start : start + _PER_PAGE]) + onward,
                    feed,
                )

    def _add_feeds(self):
        xml = {"headers": {"Content-Type": "application/xml"}}
        listed = [story for desk, stories in self.stories.items() if desk for story in stories]
        for path, stories in {
            "/rss.xml": listed,
            **{f"/feeds/{d}.xml": s for d, s in self.stories.items()},
        }.items():
            items = (
                f"<item><title>{s.title}</title><link>{self.url}{s.path[1:]}</link>"
                f"<pubDate>{format_datetime(s.published)}</pubDate></item>"
                for s in stories
            )
            self.add(
                path,
                f'<rss version="2.0"><channel><title>News</title>{"".join(items)}</channel></rss>',
                **xml,
            )
        if self.number % 3 < 2:
            entries = (
                f"<url><loc>{self.url}{s.path[1:]}</loc><news:news><news:title>{s.title}</news:title>"
                f"<news:publication_date>{s.published.isoformat()}</news:publication_date></news:news></url>"
                for s in listed + self.stories.get(None, [])
            )
            news = self.add("/news.xml", f'<urlset xmlns:news="urn:news">{"".join(entries)}</urlset>', **xml)
            index = self.add(
                "/sitemaps.xml", f"<sitemapindex><sitemap><loc>{news}</loc></sitemap></sitemapindex>", **xml
            )
            self.add("/robots.txt", f"User-agent: *\nDisallow: /private/\nSitemap: {index}\n")

    def _path(self, desk, page=1):
        path = self._section.format(desk=desk)
        return path if page == 1 else f"{path}{'&' if '?' in path else '?'}page={page}"

    def _list(self, stories):
        box, card = _LISTS[self.number % len(_LISTS)]
        tag = '<a href="/tag/harbour/">Harbour</a> <a href="/author/desk/">The desk</a>'
        return box.format(
            "".join(card.format(path=s.path, title=s.title, lead=s.paragraphs[0], tag=tag) for s in stories)
        )

    def _menu(self, paths):
        box, item = _MENUS[self.number // 2 % len(_MENUS)]
        return box.format(
            "".join(item.format(f'<a href="{path}">{name.title()}</a>') for name, path in paths.items())
        )

    def _feed_link(self, path):
        return f'<link rel="alternate" type="application/rss+xml" href="{path}">'

    def _page(self, path, title, body, head=""):
        desks = {desk: self._path(desk) for desk in self.stories if desk and "/" not in desk}
        menu = self._menu(
            {"latest": "/latest/"} | desks | {name: f"/{name}/" for name in ("weather", "shop")}
        )
        footer = '<footer><a href="/about/">About us</a></footer>'
        self.add(
            path,
            f'<html lang="en"><head><title>{title} | {self.name}</title>{head}</head>'
            f"<body>{menu}{body}{footer}</body></html>",
        )
