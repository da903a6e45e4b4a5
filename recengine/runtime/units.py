"""Sizes in bytes."""

MEGABYTE = 1_000_000
