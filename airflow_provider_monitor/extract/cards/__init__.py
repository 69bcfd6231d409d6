"""Reads a card, the piece of a listing that presents one story. This is what `enhance` does."""
