"""POST requests, signed as the Standard Webhooks specification says."""

import hmac
import json
import time
from base64 import b64decode, b64encode
from http import HTTPStatus

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.config.emit import Webhook
from airflow_provider_monitor.model.document import Batch, BatchItem
from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.sinks.retrying_client import Endpoint

_BASE64_KEY = "whsec_"
_SHORTEST_KEY_BYTES = 16  # anything shorter is a word that only happens to be valid Base64


class WebhookSink:
    def __init__(self, options: Webhook) -> None:
        self._options = options
        self.id = f"webhook:{options.connection}"

    def write(self, batch: Batch) -> None:
        connection = deployment.connection(self._options.connection)
        # The password signs and is never sent, so there is no Basic authentication here.
        endpoint, keys = Endpoint(connection, connection.pairs("headers")), _signing_keys(connection)
        size = self._options.batch_size
        for start in range(0, len(batch.items), size):
            _post(endpoint, keys, batch.site, batch.items[start : start + size])


def _post(endpoint: Endpoint, keys: list[bytes], site: str, items: list[BatchItem]) -> None:
    documents = ",".join(item.json for item in items)
    body = f'{{"site":{json.dumps(site)},"documents":[{documents}]}}'.encode()
    message_id = digest(documents)  # not by id and revision, which a restored store may use again
    response = endpoint.request("POST", "", body, lambda: _signed_headers(keys, message_id, body))
    if response.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE and (half := len(items) // 2):
        _post(endpoint, keys, site, items[:half])
        _post(endpoint, keys, site, items[half:])
    elif not response.is_success:
        raise SinkError(str(response))


def _signed_headers(keys: list[bytes], message_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    signatures = (hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256") for key in keys)
    return {
        "Content-Type": "application/json",
        "Idempotency-Key": message_id,
        "Webhook-Id": message_id,
        "Webhook-Timestamp": timestamp,
        "Webhook-Signature": " ".join(f"v1,{b64encode(signature).decode()}" for signature in signatures),
    }


def _signing_keys(connection: Connection) -> list[bytes]:
    """The keys that the password may stand for. A receiver accepts any one signature that fits."""
    if not (password := connection.password):
        raise SinkError(f"{connection} needs a password, which is the key that signs the requests")
    decoded = _from_base64(password.removeprefix(_BASE64_KEY))
    if not password.startswith(_BASE64_KEY):
        return [password.encode(), decoded] if len(decoded) >= _SHORTEST_KEY_BYTES else [password.encode()]
    if not decoded:
        raise SinkError(f"the password of {connection} starts with `{_BASE64_KEY}`, but is not Base64")
    return [decoded]


def _from_base64(text: str) -> bytes:
    """The bytes, with or without the text's padding. Empty if it is not Base64."""
    bare = text.rstrip("=")
    try:
        return b64decode(bare + "=" * (-len(bare) % 4), validate=True)
    except ValueError:
        return b""
