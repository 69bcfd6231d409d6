"""What the demo newspaper answers to one request."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reply:
    text: str = ""
    status: int = 200
    media_type: str = "text/html"
    headers: Mapping[str, str] = field(default_factory=dict)
    cacheable: bool = False
    """Whether it carries an ETag and honours `If-None-Match`."""
