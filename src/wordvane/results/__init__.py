"""What analyses return, and how it is shown and written."""
