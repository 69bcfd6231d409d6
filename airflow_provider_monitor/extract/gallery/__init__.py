"""Extracts galleries: slides, captions and credits."""
