"""Splits, metrics, comparison and tuning."""
