"""Exact neighbor search, by a kd-tree or by brute force. `exact` is the way in."""
