"""Rules fitted to given data: k-NN, least squares and learned metrics."""
