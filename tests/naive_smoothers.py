"""Slow, obvious twins of the smoothers, kernel ridge and the neighbor loss."""

import numpy as np


def squared_distances(Q, X):
    return ((Q[:, None] - X[None]) ** 2).sum(axis=2)


def weights(X, Q, h, kernel):
    u = squared_distances(Q, X) / h**2
    if kernel == "gaussian":
        return np.exp((u.min(axis=1, keepdims=True) - u) / 2)
    return np.maximum(1 - u, 0) if kernel == "epanechnikov" else 1.0 * (u <= 1)


def nadaraya_watson(X, y, Q, h, kernel):
    w = weights(X, Q, h, kernel)
    with np.errstate(invalid="ignore"):
        return (w / w.sum(axis=1, keepdims=True)) @ y


def local_linear(X, y, Q, h, kernel):
    """Return the fits, and each weighted design's condition number (inf if it has too few rows)."""
    fits, conditions = [], []
    for q, root in zip(Q, np.sqrt(weights(X, Q, h, kernel)), strict=True):
        design = root[:, None] * np.column_stack([np.ones(len(X)), (X - q) / h])
        fits.append((np.linalg.pinv(design)[0] * root) @ y)
        enough = np.count_nonzero(root) >= design.shape[1]
        conditions.append(np.linalg.cond(design) if enough else np.inf)
    return np.array(fits), np.array(conditions)


def rbf(Q, X, h):
    return np.exp(-squared_distances(Q, X) / (2 * h**2))


def kernel_ridge_coefficients(X, y, h, lam):
    return np.linalg.solve(rbf(X, X, h) + lam * np.eye(len(X)), y)


def kernel_ridge(X, y, Q, h, lam):
    return rbf(Q, X, h) @ kernel_ridge_coefficients(X, y, h, lam)


def neighbor_loss(Z, classes, floor):
    distances = squared_distances(Z, Z)
    np.fill_diagonal(distances, np.inf)
    w = np.exp(distances.min(axis=1, keepdims=True) - distances)
    agreement = (w * (classes[:, None] == classes)).sum(axis=1) / w.sum(axis=1)
    return -np.log(agreement + floor).mean()


def nearest_neighbor_error(X, y, Q, truth):
    return np.mean(y[squared_distances(Q, X).argmin(axis=1)] != truth)
