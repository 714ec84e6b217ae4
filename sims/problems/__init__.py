"""Classification problems: distributions of (X, y) to draw from."""
