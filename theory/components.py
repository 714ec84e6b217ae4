"""A labeled Gaussian mixture, checked and brought to one form."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coverhart.theory.arguments import Floats, array, refuse


class Components(NamedTuple):
    """m Gaussians in d dimensions."""

    means: Floats  # (m, d)
    labels: NDArray[np.intp]  # (m,)
    factors: Floats  # (m, d, d), the lower Cholesky factors of the covariances
    weights: Floats  # (m,), positive and summing to 1

    def select(self, rows: NDArray[np.bool_]) -> "Components":
        """Some of the components, with their weights unchanged."""
        return Components(
            self.means[rows], self.labels[rows], self.factors[rows], self.weights[rows]
        )


def components(
    means: ArrayLike, labels: ArrayLike, covariances: ArrayLike, weights: ArrayLike | None
) -> Components:
    """Check the arrays that describe a mixture, and drop the components of weight zero."""
    centers = array("means", means)
    if centers.ndim not in (1, 2) or centers.size == 0:
        refuse("means", centers, "an array of shape (m, d), or (m,) in one dimension")
    centers = centers.reshape(len(centers), -1)
    m, d = centers.shape
    classes = array("labels", labels, 0, 1e9)
    if classes.shape != (m,) or (classes % 1).any():
        refuse("labels", labels, f"{m} whole numbers, one for each mean")
    shares = np.ones(m) if weights is None else array("weights", weights, 0)
    if shares.shape != (m,) or not shares.any():
        refuse("weights", shares, f"{m} numbers, one for each mean, not all zero")
    shares = shares / shares.sum()
    mixture = Components(centers, classes.astype(np.intp), _factors(covariances, m, d), shares)
    return mixture.select(shares > 0)


def _factors(covariances: ArrayLike, m: int, d: int) -> Floats:
    matrices = array("covariances", covariances)
    if matrices.ndim == 0:
        matrices = matrices * np.eye(d)
    if matrices.shape not in ((d, d), (m, d, d)):
        refuse("covariances", matrices, f"a variance or an array of shape {(d, d)} or {(m, d, d)}")
    try:
        factors = np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        refuse("covariances", covariances, "positive definite")
    # Cholesky reads one triangle only, so it would pass over a mistake in the other.
    scale = np.sqrt(np.diagonal(matrices, axis1=-2, axis2=-1))
    asymmetry = np.abs(matrices - np.swapaxes(matrices, -1, -2))
    if (asymmetry > 1e-10 * scale[..., :, None] * scale[..., None, :]).any():
        refuse("covariances", covariances, "symmetric")
    return np.broadcast_to(factors, (m, d, d))
