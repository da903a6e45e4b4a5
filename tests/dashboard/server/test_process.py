import subprocess
import sys

from recengine.runtime.locations import PROJECT

AS_ON_COMMUNITY_CLOUD = """
import streamlit as st
from dashboard.server import process

st.set_option("client.showErrorDetails", "false")
process.set_up()
print(st.get_option("client.showErrorDetails"))
"""


def test_a_host_that_sets_error_details_to_false_shows_none():
    """To Streamlit, "false" means that the traceback is shown."""
    command = [sys.executable, "-c", AS_ON_COMMUNITY_CLOUD]
    assert subprocess.check_output(command, cwd=PROJECT, text=True).strip() == "none"
