"""Timings beside the peers. Run `make benchmark`."""
