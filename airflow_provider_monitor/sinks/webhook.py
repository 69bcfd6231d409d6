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


class WebhookSink:
    def __init__(self, options: Webhook) -> None:
        self._options = options
        self.id = f"webhook:{options.connection}"

    def write(self, batch: Batch) -> None:
        connection = deployment.connection(self._options.connection)
        # The password signs and is never sent, so there is no Basic authentication here.
        endpoint, key = Endpoint(connection, connection.pairs("headers")), _signing_key(connection)
        size = self._options.batch_size
        for start in range(0, len(batch.items), size):
            _post(endpoint, key, batch.site, batch.items[start : start + size])


def _post(endpoint: Endpoint, key: bytes, site: str, items: list[BatchItem]) -> None:
    documents = ",".join(item.json for item in items)
    body = f'{{"site":{json.dumps(site)},"documents":[{documents}]}}'.encode()
    message_id = digest(documents)  # not by id and revision, which a restored store may use again
    response = endpoint.request("POST", "", body, _signed_headers(key, message_id, body))
    if response.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE and (half := len(items) // 2):
        _post(endpoint, key, site, items[:half])
        _post(endpoint, key, site, items[half:])
    elif not response.is_success:
        raise SinkError(str(response))


def _signed_headers(key: bytes, message_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "Idempotency-Key": message_id,
        "Webhook-Id": message_id,
        "Webhook-Timestamp": timestamp,
        "Webhook-Signature": f"v1,{b64encode(signature).decode()}",
    }


def _signing_key(connection: Connection) -> bytes:
    if not connection.password:
        raise SinkError(f"{connection} needs a password, which is the key that signs the requests")
    if not connection.password.startswith(_BASE64_KEY):
        return connection.password.encode()
    try:
        return b64decode(connection.password.removeprefix(_BASE64_KEY), validate=True)
    except ValueError:
        raise SinkError(
            f"the password of {connection} starts with `{_BASE64_KEY}`, but is not Base64"
        ) from None
