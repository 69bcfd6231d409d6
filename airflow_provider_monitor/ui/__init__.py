"""The Monitor pages in the Airflow UI. Tasks import this package, so it loads nothing by itself."""
