"""Where the files that are not Python modules are."""

from pathlib import Path

PROJECT = Path(__file__).parents[1]
"""Holds `app.py`, `.streamlit` and `data`."""
