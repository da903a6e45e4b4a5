"""Loading a visitor's file on the Data page."""
