"""Stops a section whose file was moved by hand to another site, where its stories would get new ids."""

import re

from airflow_provider_monitor.config.loader import files_named, load_fleet
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.model.errors import RenamedError
from airflow_provider_monitor.model.urls import host_of, same_host_but_for_edition, url_key
from airflow_provider_monitor.store.store import Tables

_SPELLING = re.compile(r"^https?://(?:www\.)?|/$")


def refuse_if_moved(section: Section, tables: Tables) -> None:
    """Raises if a section that has never run seems to be a known one under another name."""
    known = tables.sections.configs(mentioning=host_of(section.url[0]).removeprefix("www."))
    for id_ in tables.names.once_called(section.id):
        if id_ in known and _is_same(section, known[id_]):
            advice = f"{section.path} is out of date; remove it" if section.path.exists() else "run that"
            raise RenamedError(f"{section.id} is now {id_}, so {advice}")
    if not section.path.exists():  # made from text, so its folder says nothing
        return
    gone = [each for each in known.values() if each.site != section.site and _is_gone(each, beside=section)]
    is_new_site = not tables.sections.configs(site=section.site)
    # A file that was added to a moved folder would begin the new site, and repeat the stories of the others.
    ours = load_fleet([section.path.parent]).sections if gone and is_new_site else [section]
    for old, new in ((old, new) for old in gone for new in ours if _is_same(new, old)):
        of_site = tables.sections.configs(site=old.site).values()
        is_whole_site = is_new_site and all(_is_gone(each, beside=section) for each in of_site)
        names = f"{old.site} {new.site}" if is_whole_site else f"{old.id} {new.id}"
        otherwise = "" if _share_a_listing(new, old) else ". If it is another section, give it another `name`"
        raise RenamedError(
            f"{new.id} seems to be {old.id}, whose file is gone, and would deliver its stories again under"
            f" new ids. Run `monitor rename {names}`{otherwise}"
        )


def _is_same(new: Section, old: Section) -> bool:
    """Whether they read one listing or, in case that was edited too, have one host and the same names."""
    has_same_names = (new.slug, new.name) == (old.slug, old.name)
    return _share_a_listing(new, old) or (
        has_same_names and same_host_but_for_edition(new.url[0], old.url[0])
    )


def _share_a_listing(new: Section, old: Section) -> bool:
    ours, theirs = ({_SPELLING.sub("", url_key(url)) for url in each.url} for each in (new, old))
    return not ours.isdisjoint(theirs)


def _is_gone(old: Section, beside: Section) -> bool:
    """Whether its file is gone. An older checkout of the same folder may still have it."""
    root = beside.path.absolute().parent.parent
    is_elsewhere = old.path.exists() and old.path.parent.parent.name != root.name
    return not (is_elsewhere or files_named(root / old.site, old.slug))
