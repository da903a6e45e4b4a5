"""A model file's answers as JSON over HTTP."""
