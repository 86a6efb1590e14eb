"""Scores, measurements, corrections, calibration and the optimiser study."""
