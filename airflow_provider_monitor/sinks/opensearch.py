"""An OpenSearch index that holds the latest revision of each document."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.emit import OpenSearch
from airflow_provider_monitor.model.document import Batch, BatchItem, RejectedError
from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.sinks import retrying_client
from airflow_provider_monitor.sinks.retrying_client import Endpoint, EndpointResponse
from airflow_provider_monitor.store.tables.base import chunks

# Faults of one document. Any other, such as a closed index or a full disk, is an outage.
_REJECTIONS = frozenset(
    {
        "mapper_parsing_exception",
        "document_parsing_exception",
        "strict_dynamic_mapping_exception",
        "illegal_argument_exception",
    }
)
# OpenSearch calls these illegal arguments too, but they would happen to any document.
_INDEX_ERROR = re.compile(r"no write index|pipeline with id|in data streams")
_ALREADY_STORED = "version_conflict_engine_exception"
_KEYWORDS = ("id", "parent_id", "reprint_of", "kind", "site", "section", "tags")
_MAPPINGS = {
    "date_detection": False,  # or a first title like "2027-01-02" would make every title a date
    "properties": {name: {"type": "keyword"} for name in _KEYWORDS}
    | {name: {"type": "date"} for name in ("published", "fetched_at")},
}


class OpenSearchSink:
    def __init__(self, options: OpenSearch) -> None:
        self._options = options
        self.id = f"opensearch:{options.connection}/{options.index}"

    def write(self, batch: Batch) -> None:
        results = self._index().put(batch.items)
        if rejected := {each.item: f"{each.error}: {each.reason}" for each in results if each.is_rejected}:
            raise RejectedError(rejected)

    def erase(self, document_ids: Collection[str]) -> None:
        for ids in chunks(document_ids):
            self._index().delete(ids)

    def _index(self) -> "_Index":
        connection = deployment.connection(self._options.connection)
        return _Index(Endpoint(connection, connection.headers), self._options.index)


class _ItemResult(NamedTuple):
    item: BatchItem
    status: int
    error: str = ""
    reason: str = ""

    @property
    def is_rejected(self) -> bool:
        return self.error in _REJECTIONS and not _INDEX_ERROR.search(self.reason)

    @property
    def is_stored(self) -> bool:
        return self.error in ("", _ALREADY_STORED)

    def __str__(self) -> str:
        return f"document {self.item.id} revision {self.item.revision} ({self.error}: {self.reason})"


class _Index:
    def __init__(self, cluster: Endpoint, name: str) -> None:
        self._cluster = cluster
        self._name = name

    def put(self, items: list[BatchItem]) -> list[_ItemResult]:
        """Each item is stored, was there already or is rejected. Anything else raises."""
        self._create()
        final, pauses = list[_ItemResult](), iter(retrying_client.PAUSES)
        while True:
            results = self._bulk(items)
            final += [result for result in results if not retrying_client.is_transient(result.status)]
            if not (busy := [result for result in results if retrying_client.is_transient(result.status)]):
                break
            self._cluster.pause_or_fail(pauses, f"the index did not take {busy[0]}")
            items = [result.item for result in busy]
        if failed := [each for each in final if not (each.is_stored or each.is_rejected)]:
            raise SinkError(f"the index `{self._name}` did not take {failed[0]}")
        return final

    def delete(self, ids: list[str]) -> None:
        """Deletes by query, which also reaches the older indexes behind an alias."""
        # A query sees only what has been refreshed.
        for path, body in (
            ("_refresh", None),
            ("_delete_by_query?refresh=true", {"query": {"ids": {"values": ids}}}),
        ):
            encoded = json.dumps(body).encode() if body else None
            response = self._cluster.request(
                "POST", f"/{self._name}/{path}", encoded, {"Content-Type": "application/json"}
            )
            if response.status == HTTPStatus.NOT_FOUND:
                return
            if not response.is_success:
                raise SinkError(str(response))
        if (result := json.loads(response.body))["timed_out"] or result["failures"]:
            raise SinkError(f"the index `{self._name}` did not delete every document")

    def _create(self) -> None:
        """Creates the index if it is missing. The bulk request reports any failure that matters."""
        if self._cluster.request("HEAD", f"/{self._name}", None, {}).status == HTTPStatus.NOT_FOUND:
            body = json.dumps({"mappings": _MAPPINGS}).encode()
            self._cluster.request("PUT", f"/{self._name}", body, {"Content-Type": "application/json"})

    def _bulk(self, items: list[BatchItem]) -> list[_ItemResult]:
        body = "".join(f"{_action(item)}\n{item.json}\n" for item in items).encode()
        response = self._cluster.request(
            "POST", f"/{self._name}/_bulk", body, {"Content-Type": "application/x-ndjson"}
        )
        if response.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE and (half := len(items) // 2):
            return self._bulk(items[:half]) + self._bulk(items[half:])
        return _item_results(items, response)


def _action(item: BatchItem) -> str:
    """The bulk action. It replaces no higher revision, but an equal one, whose text a restore can change."""
    return json.dumps({"index": {"_id": item.id, "version": item.revision, "version_type": "external_gte"}})


def _item_results(items: list[BatchItem], response: EndpointResponse) -> list[_ItemResult]:
    if not response.is_success:
        with suppress(ValueError, LookupError, TypeError):
            reason = deployment.redact(json.loads(response.body)["error"]["reason"])[:300]
            raise SinkError(f"{response}: {reason}")
        raise SinkError(str(response))
    try:
        results = (result["index"] for result in json.loads(response.body)["items"])
        return [_item_result(item, result) for item, result in zip(items, results, strict=True)]
    except (ValueError, LookupError, TypeError):
        raise SinkError("the answer is not OpenSearch's answer to a bulk request") from None


def _item_result(item: BatchItem, result: dict[str, Any]) -> _ItemResult:
    error = result.get("error", {"type": ""})
    return _ItemResult(item, result["status"], error["type"], deployment.redact(error.get("reason"))[:300])
