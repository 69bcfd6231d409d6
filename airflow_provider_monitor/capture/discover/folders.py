"""Where a discovered site's files go, what is there already, and how they are written."""

import re
import shutil
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

from airflow_provider_monitor.capture.discover.candidates import address
from airflow_provider_monitor.capture.discover.outlets import Outlet
from airflow_provider_monitor.config import yaml_file
from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.config.loader import SITE_DEFAULTS, files_named, load_fleet, parse_section
from airflow_provider_monitor.config.section import NAME, Section
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.urls import origin_of

CHECK = "Check: "
"""Begins a comment in `_site.yaml` about something that needs a look."""
FRONT = "front"
"""The name of the front page's file."""

_MAX_NAME_LENGTH = 60
_NOT_A_NAME = re.compile(r"/(?:categor\w+|sections?|rubri\w+)(?=/)|\.(?:s?html?|php|aspx?)\b")


@dataclass
class SiteFolder:
    path: Path
    sections: list[Section] = field(default_factory=list)
    """Those that it has already."""

    @property
    def exists(self) -> bool:
        return bool(self.sections or files_named(self.path, SITE_DEFAULTS))

    @property
    def defaults(self) -> str:
        return "".join(map(yaml_file.read_text, files_named(self.path, SITE_DEFAULTS)))

    @property
    def fetch(self) -> Fetch:
        """How the site's defaults make requests, since it may need a connection or a longer delay."""
        return parse_section("url: https://example.com/", self.path / "any.yaml", self.defaults).fetch

    @property
    def doubts(self) -> list[str]:
        return re.findall(f"^# {CHECK}(.*)", self.defaults, re.MULTILINE)

    def has(self, url: str) -> bool:
        return any(address(url) == address(own) for section in self.sections for own in section.url)

    def is_switched_off(self, stem: str) -> bool:
        """Whether a file such as `sport.yaml.off` says that the section is not wanted."""
        return any(self.path.glob(f"{stem}.y*ml.*"))

    def free_stems(self, wanted: Iterable[str]) -> Iterator[str]:
        """The stems, each with a number added if it is taken."""
        taken = {file.stem for file in self.path.glob("*")}
        for stem in wanted:
            taken.add(free := next(each for each in _numbered(stem) if each not in taken))
            yield free

    def write(self, files: Mapping[str, str]) -> None:
        """Adds the files, and replaces none. A new folder appears whole, so a stop leaves no half site."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".", dir=self.path.parent) as hidden:
                (staged := Path(hidden, self.path.name)).mkdir()
                for name, text in files.items():
                    (staged / name).write_text(text, encoding="utf-8")
                if not self.path.exists():
                    staged.rename(self.path)
                    return
                for name in files:
                    with (staged / name).open("rb") as source, (self.path / name).open("xb") as target:
                        shutil.copyfileobj(source, target)
        except OSError as error:
            raise UsageError(f"cannot write {self.path}: {error.strerror}") from None


class SiteFolders:
    """The sites under a folder of configs."""

    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise UsageError(f"{root} is not a folder")
        fleet = load_fleet([root] if root.exists() else [])
        self._broken = fleet.broken
        self._root, self._sites = root, dict[Path, SiteFolder]()
        self._by_address: dict[str, SiteFolder] = {}
        self._by_host: dict[str, SiteFolder] = {}
        for section in fleet.sections:
            site = self._sites.setdefault(section.path.parent, SiteFolder(section.path.parent))
            site.sections.append(section)
            for url in section.url:
                self._by_address.setdefault(address(url), site)
                self._by_host.setdefault(address(origin_of(url)), site)

    def find(self, url: str) -> SiteFolder | None:
        """The site that polls this page or, for the top of a host, any page of it."""
        host = address(origin_of(url)).encode()
        for file, error in self._broken.items():
            if host in file.read_bytes():  # its section would be drafted a second time
                raise error
        return self.polling(url) or self._by_host.get(address(url))

    def polling(self, url: str) -> SiteFolder | None:
        """The site that polls this very page."""
        return self._by_address.get(address(url))

    def add(self, site: SiteFolder, url: str) -> None:
        self._by_address.setdefault(address(url), site)

    def new(self, outlet: Outlet) -> SiteFolder:
        """A folder named after the outlet, or else after its address. Nothing is written."""
        by_address = _slug(address(outlet.spellings[0])) or "site"
        names = chain(filter(None, [_slug(outlet.name or "")]), _numbered(by_address))
        paths = (self._root / name for name in names)
        taken = {*self._sites, *(file.parent for file in self._broken)}
        path = next(path for path in paths if path not in taken and not path.is_file())
        self._sites[path] = site = SiteFolder(path)
        self.add(site, outlet.spellings[0])
        return site

    def for_outlet(self, outlet: Outlet) -> SiteFolder:
        """The outlet's site, old or new. The folder itself is that, if it has a site's files."""
        itself = self._sites.get(self._root) or SiteFolder(self._root)
        if itself.exists and NAME.fullmatch(self._root.resolve().name):
            return itself
        return self.find(outlet.spellings[0]) or self.new(outlet)


def section_stem(url: str, home: str, label: str | None) -> str:
    """A file name for a section: `sport-rowing` for `/sport/rowing/`, or its label if that has no words."""
    page, host = address(url), address(origin_of(home))
    own = (
        page.removeprefix(f"{address(home)}/")
        if page.startswith(f"{address(home)}/")
        else page.replace(host, "", 1)
    )
    by_address = _slug(_NOT_A_NAME.sub("", f"/{own}"))
    is_words = "?" not in own and any(map(str.isalpha, by_address))
    return by_address if is_words else _slug(label or "") or by_address or "section"


def _numbered(name: str) -> Iterator[str]:
    return chain([name], (f"{name}-{number}" for number in count(2)))


def _slug(text: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return "-".join(re.findall("[a-z0-9]+", plain))[:_MAX_NAME_LENGTH].rstrip("-")
