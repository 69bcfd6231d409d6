"""Typed fields: text, numbers, dates and safe HTML."""
