"""A grader's tools. Points are (row, column)."""
