"""An alert: a client's query, the stories that it applies to, and where its matches go."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field, field_validator

from airflow_provider_monitor.config.block import Block
from airflow_provider_monitor.config.emit import Destination, GroupChoice
from airflow_provider_monitor.config.section import NAME, Section
from airflow_provider_monitor.config.values import (
    ConnectionId,
    Language,
    Many,
    Schedule,
    Tags,
    Zone,
    has_any_tag,
    suggestion,
)
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.headline import Pocket

ALERTS_FOLDER = "_alerts"
ALERTS_DAG_ID = "monitor_alerts"
DIGEST_DAG_PREFIX = "monitor_digest."

_MAIL_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)*")
_SLIP = 0.8  # how alike a group's name must be to another, to count as a misspelling of it
_suggestion = lru_cache(maxsize=256)(suggestion)  # thousands of alerts may name one site that is gone


def _site(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError(f"`{name}` cannot be a site's folder; write a list as `[courier, post]`")
    return name


def _section(name: str) -> str:
    if not all(map(NAME.fullmatch, name.split("/", 1))):
        raise ValueError(f"`{name}` cannot be a section; write a list as `[courier/local, sport]`")
    return name


@lru_cache(maxsize=256)
def _usual_tag(tag: str) -> str | None:
    """The tag with a dash after it, and one code for each language: `eng` is `en`. None if it names none."""
    from babel.core import get_global

    code, *subtags = tag.lower().replace("_", "-").split("-")
    code = get_global("language_aliases").get(code, code).partition("_")[0]
    if code == "und" or code not in get_global("likely_subtags"):
        return None
    return "-".join(["no" if code in ("nb", "nn") else code, *subtags, ""])


def _picks(group: GroupChoice, pocket: Pocket) -> bool:
    """People name a group as the page shows it, so its title counts too, and case and spaces do not."""
    names = map(_folded, (pocket.key, pocket.title or pocket.key))
    return group.matches(pocket) or _folded(group.key or "") in names


def _folded(name: str) -> str:
    return "".join(name.casefold().split())


def _mail_address(address: str) -> str:
    if not _MAIL_ADDRESS.fullmatch(address):
        raise ValueError(f"`{address}` is not one e-mail address; write a list as `[a@x.org, b@x.org]`")
    return address


class Placement(NamedTuple):
    """A section that lists a story, and the content groups in which it does."""

    section: str
    tags: Sequence[str]
    pockets: Sequence[Pocket]


class KnownNames(NamedTuple):
    """What an alert may name."""

    sites: frozenset[str]
    sections: frozenset[str]
    tags: frozenset[str]

    @classmethod
    def of(cls, tags: Mapping[str, Iterable[str]]) -> Self:
        """`tags` has each section's, by its id."""
        sites, slugs = ({id_.split("/")[part] for id_ in tags} for part in (0, 1))
        folded = (tag.casefold() for own in tags.values() for tag in own)
        return cls(frozenset(sites), frozenset([*tags, *slugs]), frozenset(folded))


class KnownGroups(NamedTuple):
    """The content groups of some sections."""

    pockets: frozenset[Pocket] = frozenset()
    is_open: bool = False
    """Whether a section reads its groups' names from the page, so that there may be others at times."""

    @classmethod
    def of(cls, section: Section) -> Self:
        fixed = (Pocket(**each.pocket.model_dump()) for each in section.filters.title if each.pocket)
        return cls(frozenset(fixed), bool(section.groups))

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        return cls(frozenset().union(*(each.pockets for each in parts)), any(each.is_open for each in parts))

    def has(self, group: GroupChoice) -> bool:
        return any(_picks(group, pocket) for pocket in self.pockets)

    def may_have(self, group: GroupChoice) -> bool:
        """A group such as "Breaking" may not have been shown yet, but a name close to another is a slip."""
        return self.has(group) or (self.is_open and not self.meant_by(group))

    def meant_by(self, group: GroupChoice) -> str | None:
        """The key, the title or the start of a key that is nearly the one that was typed."""
        if group.starts_with is None:
            names = {name for pocket in self.pockets for name in (pocket.key, pocket.title) if name}
        else:
            names = {pocket.key[: len(group.starts_with)] for pocket in self.pockets}
        by_folded = {_folded(name): name for name in sorted(names)}
        close = difflib.get_close_matches(_folded(group.key or group.starts_with or ""), by_folded, 1, _SLIP)
        return by_folded[close[0]] if close else None


class Scope(Block):
    """The stories that an alert applies to."""

    sites: Many[Annotated[str, AfterValidator(_site)]] = ()
    """Only stories of these sites."""
    sections: Many[Annotated[str, AfterValidator(_section)]] = ()
    """Only stories that one of these sections lists. `sport` is that of any site, `courier/sport` of one."""
    tags: Tags = ()
    """Only stories that a section with one of these tags lists."""
    languages: Many[Language] = ()
    """Only stories in these languages, or in an unknown one. `en` includes `en-GB`."""
    groups: Many[GroupChoice] = ()
    """Only stories that stand in one of these content groups, by key or by title."""

    def includes_section(self, section: str) -> bool:
        site, _, slug = section.partition("/")
        is_named = not self.sections or section in self.sections or slug in self.sections
        return is_named and (not self.sites or site in self.sites)

    @property
    def is_limited(self) -> bool:
        """Whether it goes by where a story is listed."""
        return bool(self.sites or self.sections or self.tags or self.groups)

    def sections_among(self, tags: Mapping[str, Sequence[str]]) -> list[str]:
        """Those of these sections that it applies to. `tags` has each section's, by its id."""
        included = filter(self.includes_section, tags)
        return [section for section in included if not self.tags or has_any_tag(tags[section], self.tags)]

    def unknown_groups(self, known: KnownGroups) -> list[str]:
        """A warning for each of its groups that its sections are not known to have."""
        warnings = []
        for group in (each for each in self.groups if not known.has(each)):
            name = (
                f"`{group.key}`" if group.starts_with is None else f"that starts with `{group.starts_with}`"
            )
            hint = f"; did you mean `{meant}`?" if (meant := known.meant_by(group)) else ""
            warnings.append(f"there is no group {name} in its sections{hint}")
        return warnings

    def reasons_against(self, document: Document, placements: Sequence[Placement]) -> Iterator[str]:
        """Why the alert does not apply to the document. Nothing if it does."""
        listed = [each for each in placements if self.includes_section(each.section)]
        tagged = [each for each in listed if not self.tags or has_any_tag(each.tags, self.tags)]
        pockets = [pocket for each in tagged for pocket in each.pockets]
        if self.sites and document.site not in self.sites:
            yield f"`sites` does not name `{document.site}`"
        elif not listed:
            yield f"`sections` names none of {', '.join(sorted({f'`{p.section}`' for p in placements}))}"
        elif not tagged:
            yield "no section that lists it has one of the `tags`"
        elif self.groups and not any(_picks(group, pocket) for group in self.groups for pocket in pockets):
            keys = ", ".join(sorted({f"`{pocket.key}`" for pocket in pockets}))
            yield (
                f"`groups` names none of {keys}"
                if keys
                else "it stands in no group, and the alert has `groups`"
            )
        if self.languages and document.language and not self._includes_language(document.language):
            yield f"`languages` does not name `{document.language}`"

    def unknown_names(self, fleet: KnownNames) -> list[str]:
        """A warning for each name that the fleet lacks, and that so can give no match."""
        own = (self.sites, self.sections, [tag.casefold() for tag in self.tags])
        return [
            f"there is no {kind} `{name}`{_suggestion(name, known)}"
            for kind, names, known in zip(("site", "section", "tag"), own, fleet, strict=True)
            for name in names
            if name not in known
        ]

    def _includes_language(self, language: str) -> bool:
        """A page that says only `en` may be in `en-GB`, so either tag may be the shorter."""
        own, wanted = _usual_tag(language), filter(None, map(_usual_tag, self.languages))
        return not own or any(own.startswith(tag) or tag.startswith(own) for tag in wanted)


class Digest(Block):
    """An e-mail with the report of the matches since the last one."""

    schedule: Schedule = "0 7 * * *"
    """A cron string in `timezone`, or an interval."""
    timezone: Zone = "UTC"
    """The zone of the schedule, and of the times in the report."""
    to: Many[Annotated[str, AfterValidator(_mail_address)]] = Field(min_length=1)
    """The recipients."""
    connection: ConnectionId = "smtp_default"
    """Airflow's SMTP connection. The `from_email` of its extra is the sender."""


class AlertConfig(Scope):
    """A client's standing search: one file in `_alerts`."""

    query: str
    """What to look for."""
    emit: Many[Destination] = Field(default=(), min_length=1)
    """Where matches go. By default, JSON Lines files in `alerts/<name>` under the home folder."""
    digest: Digest | None = None
    """A report by e-mail."""

    @field_validator("languages")
    @classmethod
    def _languages_exist(cls, tags: tuple[str, ...]) -> tuple[str, ...]:
        if tag := next((each for each in tags if not _usual_tag(each)), None):
            raise ValueError(f"`{tag}` is no language's code; write it like `ja` for Japanese")
        return tags

    @field_validator("emit")
    @classmethod
    def _sinks_take_every_match(cls, emit: tuple[Destination, ...]) -> tuple[Destination, ...]:
        if any(destination.groups for destination in emit):
            raise ValueError("an alert's `groups` belong at the top level, so check the indentation")
        return emit


class Alert(AlertConfig):
    """A config together with its file, from which it gets its name."""

    name: str = Field(exclude=True)
    path: Path = Field(exclude=True)

    @property
    def destinations(self) -> tuple[Destination, ...]:
        return self.emit or (Destination(jsonl=f"alerts/{self.name}"),)

    def as_section(self) -> Section:
        """What a sink is opened for: a section with the id `_alerts/<name>`, and no listing."""
        place = {"site": ALERTS_FOLDER, "slug": self.name, "path": self.path}
        return Section.model_construct(None, url=(), name=self.name, source="", **place)
