"""Measurements of this product, alone and beside its peers. Start with `python -m benchmarks --help`."""
