"""An OpenSearch index that holds the latest revision of each document."""

import json
import re
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.emit import OpenSearch
from airflow_provider_monitor.model.document import Batch, BatchItem, RejectedError
from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.sinks import http as endpoint
from airflow_provider_monitor.sinks.http import Endpoint, EndpointResponse

# Faults of one document. Any other, such as a closed index or a full disk, is an outage.
_REJECTIONS = frozenset(
    {
        "mapper_parsing_exception",
        "document_parsing_exception",
        "strict_dynamic_mapping_exception",
        "illegal_argument_exception",
    }
)
# These are called illegal arguments too, but would meet any document.
_FAULT_OF_THE_INDEX = re.compile(r"no write index|pipeline with id|in data streams")
_HAS_IT_ALREADY = "version_conflict_engine_exception"
_MAPPINGS = {
    "date_detection": False,  # or a first title like "2027-01-02" would make every title a date
    "properties": {name: {"type": "keyword"} for name in ("id", "parent_id", "kind", "site", "section")}
    | {name: {"type": "date"} for name in ("published", "fetched_at")},
}


class _Outcome(NamedTuple):
    item: BatchItem
    status: int
    error: str = ""
    reason: str = ""

    @property
    def is_rejected(self) -> bool:
        return self.error in _REJECTIONS and not _FAULT_OF_THE_INDEX.search(self.reason)

    @property
    def is_stored(self) -> bool:
        return self.error in ("", _HAS_IT_ALREADY)

    def __str__(self) -> str:
        return f"document {self.item.id} revision {self.item.revision} ({self.error}: {self.reason})"


class OpenSearchSink:
    def __init__(self, options: OpenSearch) -> None:
        self._options = options
        self.id = f"opensearch:{options.connection}/{options.index}"

    def write(self, batch: Batch) -> None:
        connection = deployment.connection(self._options.connection)
        outcomes = _Index(Endpoint(connection, connection.headers), self._options.index).put(batch.items)
        if rejected := {each.item: f"{each.error}: {each.reason}" for each in outcomes if each.is_rejected}:
            raise RejectedError(rejected)


class _Index:
    def __init__(self, cluster: Endpoint, name: str) -> None:
        self._cluster = cluster
        self.name = name

    def put(self, items: list[BatchItem]) -> list[_Outcome]:
        """Each item is stored, was there already or is rejected. Anything else raises."""
        self._create()
        settled, pauses = list[_Outcome](), iter(endpoint.PAUSES)
        while True:
            outcomes = self._bulk(items)
            settled += [outcome for outcome in outcomes if not endpoint.is_passing(outcome.status)]
            if not (busy := [outcome for outcome in outcomes if endpoint.is_passing(outcome.status)]):
                break
            self._cluster.pause_or_fail(pauses, f"the index did not take {busy[0]}")
            items = [outcome.item for outcome in busy]
        if failed := [each for each in settled if not (each.is_stored or each.is_rejected)]:
            raise SinkError(f"the index `{self.name}` did not take {failed[0]}")
        return settled

    def _create(self) -> None:
        """If this fails, another writer was faster, or else the bulk request will say what is wrong."""
        if self._cluster.request("HEAD", f"/{self.name}", None, {}).status == HTTPStatus.NOT_FOUND:
            body = json.dumps({"mappings": _MAPPINGS}).encode()
            self._cluster.request("PUT", f"/{self.name}", body, {"Content-Type": "application/json"})

    def _bulk(self, items: list[BatchItem]) -> list[_Outcome]:
        body = "".join(f"{_action(item)}\n{item.json}\n" for item in items).encode()
        answer = self._cluster.request(
            "POST", f"/{self.name}/_bulk", body, {"Content-Type": "application/x-ndjson"}
        )
        if answer.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE and (half := len(items) // 2):
            return self._bulk(items[:half]) + self._bulk(items[half:])
        return _outcomes(items, answer)


def _action(item: BatchItem) -> str:
    """A late write never replaces a higher revision. An equal one may have new text after a restore."""
    return json.dumps({"index": {"_id": item.id, "version": item.revision, "version_type": "external_gte"}})


def _outcomes(items: list[BatchItem], answer: EndpointResponse) -> list[_Outcome]:
    if not answer.is_success:
        with suppress(ValueError, LookupError, TypeError):
            reason = deployment.redact(json.loads(answer.body)["error"]["reason"])[:300]
            raise SinkError(f"{answer}: {reason}")
        raise SinkError(str(answer))
    try:
        results = (result["index"] for result in json.loads(answer.body)["items"])
        return [_outcome(item, result) for item, result in zip(items, results, strict=True)]
    except (ValueError, LookupError, TypeError):
        raise SinkError("the answer is not OpenSearch's answer to a bulk request") from None


def _outcome(item: BatchItem, result: dict[str, Any]) -> _Outcome:
    error = result.get("error", {"type": ""})
    return _Outcome(item, result["status"], error["type"], deployment.redact(error.get("reason"))[:300])
