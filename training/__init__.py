"""Remakes the shipped networks: `python -m training`."""
