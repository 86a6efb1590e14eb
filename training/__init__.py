"""Remakes the two shipped networks: `python -m training`."""
