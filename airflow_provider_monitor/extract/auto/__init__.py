"""Reads pages that no filter describes."""
