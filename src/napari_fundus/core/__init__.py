"""What every other package stands on: arrays and their checks, errors, units, progress and workers."""
