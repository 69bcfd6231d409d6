"""The base of every value that is stored or passed on as JSON."""

import hashlib
import json
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)

    def replace(self, **changes: Any) -> Self:
        """A copy with some values replaced."""
        return self.model_copy(update=changes)


def digest(*parts: object) -> str:
    """A short hash of JSON values that is the same in every process and release."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]
