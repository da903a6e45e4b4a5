"""Where the files that are not Python modules are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]

PROJECT = PACKAGE / "_app" if (PACKAGE / "_app").is_dir() else PACKAGE.parent
"""Holds `app.py`, `.streamlit` and `data`: inside the package once installed, else the checkout."""
