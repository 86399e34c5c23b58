"""Cases, labels, calibration and replay."""
