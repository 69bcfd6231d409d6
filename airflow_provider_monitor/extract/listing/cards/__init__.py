"""Reads a card, the part of a listing that presents one story. This is what `enhance` does."""
