"""Airflow's options and connections, handed to the core."""
