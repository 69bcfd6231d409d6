"""Listings made of boxes, whose links look like a real paper's stories."""

import re


def stories(folder, count, newest=None):
    """Paths, newest first."""
    newest = newest or count
    return [f"/{folder}/harbour-board-meets-again-{1000 + n}" for n in range(newest, newest - count, -1)]


def box(paths, kind="story", around="div", heading=None):
    tag, _, name = around.partition(".")
    items = "".join(
        f'<li class="{kind}"><a href="{path}">What the board said in {path}</a></li>' for path in paths
    )
    return f'<{tag} class="{name}">{f"<h3>{heading}</h3>" if heading else ""}<ul>{items}</ul></{tag}>'


def menu(paths, around):
    items = "".join(f'<li><a href="{path}">{path[1:].title()}</a></li>' for path in paths)
    return f"<{around}><ul>{items}</ul></{around}>"


class FrontPage:
    def __init__(self, news):
        self._news = news

    def __call__(self, *boxes, at="/", **answer):
        """Puts up the page, and an article for each link that has no answer yet."""
        markup = "".join(boxes)
        for path in re.findall(r'href="(/[^"?]+)"', markup):
            if path not in self._news.site.answers:
                self._news.write(path)
        self._news.site.add(at, f"<html><body>{markup}</body></html>", **answer)

    def delivered(self):
        return {document["url"].removeprefix(self._news.base) for document in self._news.room.documents()}
