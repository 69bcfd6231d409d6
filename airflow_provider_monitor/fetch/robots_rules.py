"""What a robots.txt allows one user agent, as RFC 9309 reads it."""

import re
from collections.abc import Iterator

from protego import Protego

_AGENT_LINE = re.compile(r"\s*user[- ]?agent[ \t:]+([^#]*)", re.IGNORECASE)
_RULE_LINE = re.compile(r"\s*(?:allow|di[as]+l+[ao]w)\b", re.IGNORECASE)  # with the usual misspellings
_SITEMAP_LINE = re.compile(r"\s*site-?map", re.IGNORECASE)
_VERSION = re.compile(r"(?:/|\s+v?\d|\s*\().*")
_CONTACT = re.compile(r"[^\s(;]*(?:://|@|www\.)[^\s);]*")
# A bot's user agent often has a browser's words around its own name.
_BROWSER_WORDS = re.compile(
    r"(?<![\w-])(?:mozilla|compatible|applewebkit|khtml|like|gecko|chrome|firefox|safari|version|mobile"
    r"|windows|macintosh|linux|android|iphone)(?![\w-])"
)


def parse_robots(text: str, user_agent: str) -> Protego:
    """The file's sitemaps and the rules for the user agent, which are asked for under the name `*`."""
    # Protego's own choice of a group heeds versions and parts of words, and a `Crawl-delay` ends its groups.
    lines = text.splitlines()
    names = {_product(agent[1]) for line in lines if (agent := _AGENT_LINE.match(line))}
    return Protego.parse("\n".join(["User-agent: *", *_lines_for(_our_name(names, user_agent), lines)]))


def _product(agent: str) -> str:
    """The name in a `User-agent` line, without its version."""
    name = _VERSION.sub("", agent.strip().lower())
    return name.replace("*", "").strip() or name[:1]


def _our_name(names: set[str], user_agent: str) -> str:
    """The longest of the names that is a whole word of our user agent, else `*`."""
    products = _BROWSER_WORDS.sub("", _CONTACT.sub("", user_agent.lower()))
    present = (name for name in names if name and name in products)
    ours = (name for name in present if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", products))
    return max(sorted(ours), key=len, default="*")


def _lines_for(name: str, lines: list[str]) -> Iterator[str]:
    """The sitemaps, and the lines of every group with that name. Only a rule ends a group's names."""
    is_ours = has_rules = False
    for line in lines:
        if agent := _AGENT_LINE.match(line):
            is_ours, has_rules = (is_ours and not has_rules) or _product(agent[1]) == name, False
        else:
            has_rules = has_rules or bool(_RULE_LINE.match(line))
            if is_ours or _SITEMAP_LINE.match(line):
                yield line
