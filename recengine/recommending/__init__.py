"""What people see of a list: reasons, like items, a start for newcomers, and files."""
