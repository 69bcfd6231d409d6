"""Gives each headline its content group and its column."""
