"""The least that makes a news site, for tests that script each answer."""

import random
import textwrap

FILTERS = """\
filters:
  title: [li.story]
  content: [.body]
"""


def prose(topic, paragraphs=3):
    """Paragraphs that share no run of words with another topic's, and that are long enough to be a story."""
    words = ["tide", "quay", "ferry", "pilot", "buoy", "crane", "wharf", "berth", "cargo", "anchor"]
    chance = random.Random(topic)
    return "".join(f"<p>{' '.join(chance.choices(words, k=45))}.</p>" for _ in range(paragraphs))


def article(title, body=None, published=None, head="", after=""):
    body = f"<p>All that is known so far about {title}.</p>" if body is None else body
    date = f'<meta property="article:published_time" content="{published}">' if published else ""
    return (
        f"<html><head><title>{title}</title>{date}{head}</head>"
        f'<body><article><h1>{title}</h1><div class="body">{body}</div></article>{after}</body></html>'
    )


def cards(paths, kind="story"):
    """`paths` is a list, or a mapping from path to headline."""
    titles = paths if isinstance(paths, dict) else {path: title_of(path) for path in paths}
    return (
        "<ul>"
        + "".join(f'<li class="{kind}"><a href="{p}">{t}</a></li>' for p, t in titles.items())
        + "</ul>"
    )


def title_of(path):
    return f"Harbour report {path.strip('/')}"


def titles_of(*paths):
    return sorted(map(title_of, paths))


class SmallPaper:
    def __init__(self, site, room):
        self.site, self.room = site, room
        self.base = "http://{}:{}".format(*site.server_address)

    def list(self, paths, at="/", next=None, more="", kind="story", **answer):
        """Puts up a listing, and a plain article for each path that has no answer yet."""
        for path in paths:
            if path not in self.site.answers and path.startswith("/"):
                self.write(path)
        link = f'<a rel="next" href="{next}">Older</a>' if next else ""
        self.site.add(
            at, f"<html><body><main>{cards(paths, kind)}{more}{link}</main></body></html>", **answer
        )

    def write(self, path, title=None, **parts):
        self.site.add(path, article(title or title_of(path), **parts))

    def section(self, more="", at="/", name="paper/news", filters=FILTERS):
        return self.room.section(
            f"url: {self.base}{at}\n{textwrap.dedent(filters)}{textwrap.dedent(more)}", name
        )

    def why(self, path):
        return self.room.why(self.base + path)

    def requests(self):
        """The paths requested since the last call, without robots.txt."""
        paths = [path for path in self.site.paths() if path != "/robots.txt"]
        self.site.requests.clear()
        return paths
