"""The dashboard's entry point: `streamlit run app.py`."""

from dashboard.components.splash import splash

with splash():
    from dashboard.navigation import run_app

run_app()
