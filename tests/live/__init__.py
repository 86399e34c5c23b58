"""Tests that drive the real hosts against a scripted model. `drivers/base.py` describes the interface."""
