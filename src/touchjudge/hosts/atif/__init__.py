"""ATIF, the trajectory format of Harbor and Terminal-Bench."""
