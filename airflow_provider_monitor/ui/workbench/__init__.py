"""Tries configs on stored pages. Nothing here imports Airflow, makes a request or writes."""
