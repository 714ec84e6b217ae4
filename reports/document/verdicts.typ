#import "parts.typ": *

#heading(numbering: none)[How to read a verdict] <verdicts>

A simulation gives an interval that misses the true value with probability #scientific(data.level)
at most (approximately so for a mean). A prediction is _refuted_ if it lies outside the interval. It
is _confirmed_ if it lies inside and the whole interval is within the tolerance of it, so an error
larger than the tolerance would have been caught. Otherwise the check is _inconclusive_: too few
samples can never confirm. A bound is confirmed if the whole interval lies on its right side. Sample
sizes are fixed before the samples are drawn, and nothing is run twice. The chance that any true
prediction in this report is refuted is at most #scientific(data.alpha).

In the figures, lines are predictions and points are simulations, with intervals that are often
too short to see. The strip beneath shows the _miss_, estimate minus prediction, in units of the
tolerance; a confirmed interval crosses zero and stays inside the shaded band. The tables give each
prediction's largest miss, and the smallest for a bound or a rival. A picture marked _illustration_
carries no verdict.

#if data.claims.any(c => c.part != none) [
  Throughout, $n$ is the number of training points, $d$ their dimension and $k$ the number of
  neighbors. A point $X$ has the label $Y = 1$ with probability $eta(X)$ and $Y = 0$ otherwise. The
  best possible rule predicts 1 where $eta > 1 slash 2$. It errs at $x$ with probability
  $p^*(x) = min(eta(x), 1 - eta(x))$, and overall with the _Bayes error_ $R^* = EE p^*(X)$. The
  _risk_ $R_n$ is the error rate of the nearest-neighbor rule, averaged over training sets and test
  points, and $R_oo$ is its limit as $n$ grows.
]
