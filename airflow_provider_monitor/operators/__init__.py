"""One thin operator for each stage, and the link pools that join them."""

from airflow_provider_monitor.operators.alerts import CheckAlertsOperator, SendDigestOperator
from airflow_provider_monitor.operators.maintenance import PruneOperator
from airflow_provider_monitor.operators.pools import add_to_pool, pull_pool, push_pool
from airflow_provider_monitor.operators.stages import (
    AssignGroupsOperator,
    CheckHealthOperator,
    DedupOperator,
    EmitOperator,
    FetchArticlesOperator,
    FetchListingOperator,
    FilterContentOperator,
    FilterGalleryOperator,
    FilterTitlesOperator,
    MatchAlertsOperator,
    RenderPagesOperator,
    documents_asset,
)

__all__ = [
    "AssignGroupsOperator",
    "CheckAlertsOperator",
    "CheckHealthOperator",
    "DedupOperator",
    "EmitOperator",
    "FetchArticlesOperator",
    "FetchListingOperator",
    "FilterContentOperator",
    "FilterGalleryOperator",
    "FilterTitlesOperator",
    "MatchAlertsOperator",
    "PruneOperator",
    "RenderPagesOperator",
    "SendDigestOperator",
    "add_to_pool",
    "documents_asset",
    "pull_pool",
    "push_pool",
]
