"""The interactive page. Python computes what it shows, and `web/` draws it."""
