"""The methods that rank items and predict no rating."""
