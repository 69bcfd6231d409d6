"""The parts of a story that a JSON object gives under the usual keys."""

from airflow_provider_monitor.extract.locate import Match

_KEYS = {
    "url": ("url", "link", "href", "permalink", "canonicalurl", "weburl", "uri", "path", "@id"),
    "title": ("headline", "title", "name"),
    "subtitle": ("subtitle", "standfirst", "summary", "description", "excerpt"),
    "date": ("datepublished", "publishedat", "published", "pubdate", "date"),
    "image": ("image", "imageurl", "thumbnail", "thumbnailurl"),
}
_INNER_KEYS = ("rendered", "url", "href", "src", "text")


def json_parts(data: object) -> dict[str, Match]:
    if not isinstance(data, dict):
        return {}
    values = {key.lower().replace("_", ""): _text(value) for key, value in data.items()}
    texts = {part: next(filter(None, map(values.get, keys)), None) for part, keys in _KEYS.items()}
    own = {part: Match(data=text, source=text) for part, text in texts.items() if text}
    item = data.get("item")  # where a schema.org list keeps each story
    return json_parts({"url": item} if isinstance(item, str) else item) | own


def _text(value: object) -> str | None:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, _INNER_KEYS)), None)
    return value if isinstance(value, str) else None
