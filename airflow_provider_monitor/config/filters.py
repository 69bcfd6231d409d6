"""The rules that say what to take from a page."""

from typing import Literal, Self

from pydantic import Field as Key
from pydantic import model_validator

from airflow_provider_monitor.config.block import Block
from airflow_provider_monitor.config.values import Css, Exclusion, JmesPath, Many, Regex, XPath

FieldType = Literal["text", "number", "image", "price", "raw html", "safe html", "geopoint", "url", "date"]

INNER_TEXT = "INNER_TEXT"


class Locator(Block):
    """Points at parts of a page. A bare string is CSS."""

    shorthand = "css"

    css: Css | None = None
    """A CSS selector."""
    xpath: XPath | None = None
    """An XPath 1.0 expression."""
    regex: Regex | None = None
    """A regular expression over the page's source. The dot matches line ends."""
    jmespath: JmesPath | None = Key(default=None, alias="json")
    """JMESPath over the JSON in the page. Beside `css`, `xpath` or `regex`, over the JSON that they find."""
    attr: str | None = None
    """Take this attribute of the element, and not its text."""

    @model_validator(mode="after")
    def _has_one_method(self) -> Self:
        methods = [method for method in ("css", "xpath", "regex") if getattr(self, method) is not None]
        if len(methods) > 1:
            raise ValueError(f"has both `{methods[0]}` and `{methods[1]}`; keep one")
        if self.attr and self.regex:
            raise ValueError("`attr` does not go with `regex`; capture the value in a group")
        if not self._has_target():
            raise ValueError("needs one of `css`, `xpath`, `regex` or `json`")
        return self

    def _has_target(self) -> bool:
        return any((self.css, self.xpath, self.regex, self.jmespath))

    def __str__(self) -> str:
        methods = {"css": self.css, "xpath": self.xpath, "regex": self.regex, "json": self.jmespath}
        return ", ".join(
            f"{method}: {value}" for method, value in (methods | {"attr": self.attr}).items() if value
        )


class Part(Locator):
    """Points at something inside a match. `attr` alone takes an attribute of the match itself."""

    def _has_target(self) -> bool:
        return super()._has_target() or bool(self.attr)


class FixedPocket(Block):
    """A content group that is set by hand."""

    shorthand = "key"

    key: str
    """The group's key, used as written."""
    title: str | None = None
    """The group's title."""


class TitleFilter(Locator):
    """Finds headlines on a listing. It matches each story's card, or the link itself."""

    url: Part | None = None
    """The story's link."""
    title: Part | None = None
    """The headline's text."""
    subtitle: Part | None = None
    """The line under the headline."""
    date: Part | None = None
    """The time of publication."""
    image: Part | None = None
    """The story's picture."""
    enhance: bool = True
    """Find the parts that have no locator of their own."""
    exclude: Many[Exclusion] = ()
    """Turn down headlines whose URL or text matches one of these regular expressions."""
    pocket: FixedPocket | None = None
    """Put these headlines in this group, wherever they stand."""
    optional: bool = False
    """This filter may match nothing at times, as one for a breaking-news banner does."""


class ContentFilter(Locator):
    """Finds an article's body. All its matches are joined."""

    discard: Many[Locator] = ()
    """Parts of the body to leave out."""
    next: Locator | None = None
    """The link to the article's next page. Without it, numbered `rel=next` links are followed."""


class GalleryFilter(Locator):
    """Finds the slides of one gallery format, with one match for each slide.

    A regex may name the groups `image`, `caption` and `credit`.
    """

    auto: bool = False
    """Find the slides of any format that the other filters leave. Usually written as the bare word `auto`."""
    image: Part | None = None
    """The slide's picture. Found automatically when left out."""
    caption: Part | None = None
    """The slide's caption, from all its matches. Found automatically when left out."""
    credit: Part | None = None
    """The picture's credit. Found automatically when left out."""
    click: Css | None = None
    """The button that shows the next slide. Needs the browser."""
    next: Locator | None = None
    """The link to the next slide, where each slide has its own URL."""

    @classmethod
    def _from_string(cls, text: str) -> object:
        return {"auto": True} if text.lower() == "auto" else super()._from_string(text)

    @model_validator(mode="after")
    def _auto_has_no_other_key(self) -> Self:
        if self.auto and any(value for key, value in self if key != "auto"):
            raise ValueError("`auto` takes no other key; give it an entry of its own in the list")
        return self

    def _has_target(self) -> bool:
        return self.auto or super()._has_target()

    def __str__(self) -> str:
        return "auto" if self.auto else super().__str__()


class Filters(Block):
    """What to take from listings and articles."""

    title: Many[TitleFilter] = ()
    """All apply. With none, headlines are found automatically."""
    content: Many[ContentFilter] = ()
    """The first that yields text gives the body. With none, the body is found automatically."""
    gallery: Many[GalleryFilter] = ()
    """All apply, and their slides make one gallery document."""


class GroupExtractors(Block):
    """Where a group's name and title stand. `INNER_TEXT` is the text of the group's own element."""

    name: Part
    """Gives the key: the prefix, then this text in lower case with only its letters, marks and digits."""
    title: Part | None = None
    """Gives the title. The name's text when left out."""


class Group(Block):
    """A kind of headed block on a listing."""

    selector: Css
    """Matches each block, or each heading."""
    extractors: GroupExtractors
    """Where the block's name and title stand."""
    children: bool = False
    """True: a headline belongs to the block that contains it. False: to the heading above it on screen."""
    prefix: str = ""
    """Put before each key, as written."""


class Field(Locator):
    """A value to read on each article."""

    type: FieldType | None = None
    """How to read the value. By default `date` for `published`, `image` for `image`, else `text`."""
    required: bool = False
    """Quarantine an article that lacks the value."""
    vary: bool = False
    """Ignore the value when looking for duplicates and changes."""
