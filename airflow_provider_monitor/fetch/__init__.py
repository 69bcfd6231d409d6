"""Requesting pages, over HTTP or in a browser."""
