"""Simulators of uniform points: how they cover a cube, and how far apart they lie."""
