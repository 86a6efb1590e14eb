"""The eye's landmarks."""
