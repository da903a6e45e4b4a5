"""The methods that average over neighbours."""
