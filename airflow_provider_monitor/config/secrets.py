"""Checks that a config names connections and holds no password, since it is stored and shown in the UI."""

import re
from typing import Annotated

from pydantic import AfterValidator

_PASSWORD_IN_URL = re.compile(r"\w://[^\s/?#@:'\"\[\]]*:[^\s/?#@]+@")

NO_PASSWORDS = (
    "holds a `user:password@`, which Airflow would show; put the login in a connection, and name that, "
    "as in `fetch: {connection: paper}` or `s3://lake@bucket/news`"
)


def has_password(text: str) -> bool:
    return _PASSWORD_IN_URL.search(text) is not None


def _place(path: str) -> str:
    if has_password(path):
        raise ValueError(NO_PASSWORDS)
    if not path:
        raise ValueError("needs a folder or an fsspec URL")
    return path


def _connection_id(name: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,250}", name):  # the value is not quoted, since it may be a secret
        raise ValueError("takes the id of an Airflow connection, which holds the address and the secrets")
    return name


Place = Annotated[str, AfterValidator(_place)]
ConnectionId = Annotated[str, AfterValidator(_connection_id)]
