"""From a mask to the course and width of each vessel."""
