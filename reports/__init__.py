"""Results turned into figures, documents and the explorer."""
