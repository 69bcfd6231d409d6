"""An OpenSearch index that holds the latest revision of each document."""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.emit import OpenSearch
from airflow_provider_monitor.model.document import Batch, BatchItem, RejectedError, Version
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
_TEXT = {"type": "text", "fields": {"keyword": {"type": "keyword", "ignore_above": 256}}}
# Another section may have text in a field of the same name.
_DATE_FIELD = {
    "type": "date",
    "format": "strict_date_optional_time",
    "ignore_malformed": True,
    "fields": {"text": {"type": "text"}},
}
_NEW_INDEX = {
    "settings": {"index.mapping.total_fields.limit": 10_000},  # every section may have fields of its own
    "mappings": {
        "properties": {name: {"type": "keyword"} for name in _KEYWORDS}
        | {name: {"type": "date"} for name in ("published", "fetched_at")},
        # Any other key gets its type from its first value, which may be `4` before `4.5`.
        "dynamic_date_formats": ["strict_date_time_no_millis", "strict_date_time"],
        "dynamic_templates": [
            {name: {"path_match": path, "match_mapping_type": first_value, "mapping": mapping}}
            for name, path, first_value, mapping in (
                ("whole_numbers", "fields.*", "long", {"type": "double"}),
                ("fractions", "fields.*", "double", {"type": "double"}),
                ("dates", "fields.*", "date", _DATE_FIELD),
                ("text_like_a_date", "*", "date", _TEXT),
            )
        ],
    },
}
_JSON = {"Content-Type": "application/json"}
_JSON_LINES = {"Content-Type": "application/x-ndjson"}
_MAX_HITS = 10_000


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
    index_name: str = ""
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


class _Copy(NamedTuple):
    """A document in one index."""

    index_name: str
    number: int
    """OpenSearch's version, which a write must reach."""
    version: Version


class _Index:
    """An index, or an alias of several."""

    def __init__(self, cluster: Endpoint, name: str) -> None:
        self._cluster = cluster
        self._name = name

    def put(self, items: list[BatchItem]) -> list[_ItemResult]:
        """Each item is stored, has a later version there or is rejected. Anything else raises."""
        has_rolled_over = len(self._find_or_create()) > 1
        results = self._store(items, {})
        latest = {each.item.id: each for each in sorted(results, key=lambda each: each.item.revision)}
        unsure = [each for each in latest.values() if each.is_stored and (each.error or has_rolled_over)]
        return results + (self._keep_latest_copies(unsure) if unsure else [])

    def delete(self, ids: list[str]) -> None:
        """Deletes by query, which also reaches the older indexes behind an alias."""
        if self._refresh():
            response = _require_success(self._request("POST", "/_delete_by_query?refresh=true", _having(ids)))
            if (result := json.loads(response.body))["timed_out"] or result["failures"]:
                raise SinkError(f"the index `{self._name}` did not delete every document")

    def _keep_latest_copies(self, written: list[_ItemResult]) -> list[_ItemResult]:
        """Leaves one copy of each, after a conflict or a rollover. Returns the results of further writes."""
        copies = self._copies([each.item.id for each in written])
        again, numbers, outdated = [], {}, defaultdict(list)
        for each in written:
            own, found = Version.model_validate_json(each.item.json), copies[each.item.id]
            later = [copy for copy in found if not own.replaces(copy.version)]
            kept = max(later, key=lambda copy: copy.version.revision).index_name if later else each.index_name
            if each.error and found and not later:
                again.append(each.item)
                numbers[each.item.id] = max(copy.number for copy in found)
            for copy in found:
                if copy.index_name != kept:
                    outdated[copy.index_name].append(each.item.id)
        results = self._store(again, numbers) if again else []
        for index, ids in outdated.items():
            # A read-only index refuses, which is no reason to hold up new stories.
            _Index(self._cluster, index)._request("POST", "/_delete_by_query", _having(ids))
        return results

    def _copies(self, ids: list[str]) -> dict[str, list[_Copy]]:
        self._refresh()
        search = _having(ids) | {"size": _MAX_HITS, "version": True, "_source": list(Version.model_fields)}
        response = _require_success(self._request("POST", "/_search", search))
        copies = defaultdict(list)
        for hit in json.loads(response.body)["hits"]["hits"]:
            copies[hit["_id"]].append(_Copy(hit["_index"], hit["_version"], Version(**hit["_source"])))
        return copies

    def _refresh(self) -> bool:
        """Makes all writes visible to queries. False if there is no index."""
        response = self._request("POST", "/_refresh")
        return response.status != HTTPStatus.NOT_FOUND and _require_success(response).is_success

    def _store(self, items: list[BatchItem], numbers: dict[str, int]) -> list[_ItemResult]:
        final, pauses = list[_ItemResult](), iter(retrying_client.PAUSES)
        while True:
            results = self._bulk(items, numbers)
            final += [result for result in results if not retrying_client.is_transient(result.status)]
            if not (busy := [result for result in results if retrying_client.is_transient(result.status)]):
                break
            self._cluster.pause_or_fail(pauses, f"the index did not take {busy[0]}")
            items = [result.item for result in busy]
        if failed := [each for each in final if not (each.is_stored or each.is_rejected)]:
            raise SinkError(f"the index `{self._name}` did not take {failed[0]}")
        return final

    def _find_or_create(self) -> Collection[str]:
        """The indexes behind the name, if known. The bulk request reports any failure that matters."""
        response = self._request("GET", "/_alias")
        if response.status == HTTPStatus.NOT_FOUND:
            self._request("PUT", "", _NEW_INDEX)
        with suppress(ValueError, TypeError):
            return list(json.loads(response.body)) if response.is_success else []
        return []

    def _request(self, method: str, path: str, body: object = None) -> EndpointResponse:
        encoded = json.dumps(body).encode() if body else None
        return self._cluster.request(method, f"/{self._name}{path}", encoded, lambda: _JSON)

    def _bulk(self, items: list[BatchItem], numbers: dict[str, int]) -> list[_ItemResult]:
        body = "".join(
            f"{_action(item, numbers.get(item.id, item.revision))}\n{item.json}\n" for item in items
        )
        response = self._cluster.request("POST", f"/{self._name}/_bulk", body.encode(), lambda: _JSON_LINES)
        if response.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE and (half := len(items) // 2):
            return self._bulk(items[:half], numbers) + self._bulk(items[half:], numbers)
        return _item_results(items, _require_success(response))


def _having(ids: list[str]) -> dict[str, Any]:
    return {"query": {"ids": {"values": ids}}}


def _action(item: BatchItem, number: int) -> str:
    """The bulk action. It replaces a copy with the same version number or a lower one."""
    return json.dumps({"index": {"_id": item.id, "version": number, "version_type": "external_gte"}})


def _require_success(response: EndpointResponse) -> EndpointResponse:
    if response.is_success:
        return response
    with suppress(ValueError, LookupError, TypeError):
        reason = deployment.redact(json.loads(response.body)["error"]["reason"])[:300]
        raise SinkError(f"{response}: {reason}")
    raise SinkError(str(response))


def _item_results(items: list[BatchItem], response: EndpointResponse) -> list[_ItemResult]:
    try:
        results = (result["index"] for result in json.loads(response.body)["items"])
        return [_item_result(item, result) for item, result in zip(items, results, strict=True)]
    except (ValueError, LookupError, TypeError):
        raise SinkError("the answer is not OpenSearch's answer to a bulk request") from None


def _item_result(item: BatchItem, result: dict[str, Any]) -> _ItemResult:
    error = result.get("error", {"type": ""})
    reason = deployment.redact(error.get("reason"))[:300]
    return _ItemResult(item, result["status"], result.get("_index", ""), error["type"], reason)
