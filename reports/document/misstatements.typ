#import "parts.typ": *

// The claim that settles it, what is often said, what is true, and the check that shows it.
#let entries = (
  ("boundaries", [The Bayes error is measurement error.],
    [It is the floor that the features allow, whatever makes the classes overlap.],
    c => [Noise-free $X$, yet zero error is #rival(c, "fixed-rules", "Bayes rule: no error")]),
  ("boundaries", [The Bayes classifier is $eta(x) = 1 slash 2$.],
    [That is its boundary. It predicts 1 where $eta > 1 slash 2$.],
    c => [Its error $R^*$ is #outcome(c, "fixed-rules", label: "Bayes rule: R*")]),
  ("cover-hart", [The 1-NN error equals $2 R^* (1 - R^*)$.],
    [$2 p^* (1 - p^*)$ holds at each $x$. After averaging it is only an upper bound.],
    c => [Equality is #rival(c, "gaussians", "2R*(1−R*)")]),
  ("cover-hart", [The bound holds for any sample, if $eta$ is smooth.],
    [It binds only the limit, and there needs neither smoothness nor full support.],
    c => [At finite $n$ it is #rival(c, "torus", "2R*(1−R*) at every n")]),
  ("choice-of-k", [With enough data, nearest neighbors is optimal.],
    [Not at a fixed $k$. Reaching $R^*$ takes $k -> oo$ with $k slash n -> 0$.],
    c => [$R^*$ at a fixed $k$ is #rival(c, "many-points", "R*")]),
  ("choice-of-k", [There is nothing to train.],
    [$k$, the distance and the features' scales must all be chosen from data.],
    c => [The U-shaped risk is #outcome(c, "few-points")]),
  ("metrics", [$delta^top M delta$ is a distance, and a weight of 9 stretches by 9.],
    [A distance needs the square root, and $M$ positive definite. The stretch is 3.],
    c => [The risk this implies is #outcome(c, "weights")]),
  ("cube-coverage", [A corner of edge $r$ has probability $1 slash r^d$.],
    [It has probability $r^d$. The inverse is the mean wait for one hit.],
    c => [$1 slash r^d$ is #rival(c, "counting", "1/rᵈ")]),
  ("cube-coverage", [Some number of points guarantees a near neighbor.],
    [None does. The number depends on the confidence that is asked for.],
    c => [The chance of one is #outcome(c, "samples-needed")]),
  ("median-distance", [The median distance in a cube is $(1 - 2^(-1 slash n))^(1 slash d)$.],
    [That is for the unit ball. In a cube it grows without bound as $d$ does.],
    c => [In a cube it is #rival(c, "cube", "unit-ball formula")]),
  ("distance-law", [$ell_oo$ is the greatest distance between points.],
    [It is the largest difference in any one coordinate.],
    c => [Its law is #outcome(c, "distribution", p: "inf")]),
  ("bayes-inversion", [A 1-NN error gives a lower bound on $R^*$.],
    [Only the limit does. On finite data the inverse can exceed $R^*$.],
    c => [The bound is #rival(c, "gaussians", "inverted Rₙ ≤ R*")]),
  ("knn-regression", [The best predictor is the number $EE[Y | x]$.],
    [It is a function, whose value at each $x$ is that number.],
    c => [That others do as well is #outcome(c, "conditional-mean", expected: "refuted")]),
  ("nadaraya-watson", [Smoothing costs variance.],
    [It lowers the variance, and costs bias.],
    c => [The cost is #outcome(c, "variance-against-h", expected: "refuted")]),
  ("nadaraya-watson", [A weighted mean is always defined.],
    [A window can be empty, just as distances and votes can tie. Each needs a rule.],
    c => [“Never empty” is #rival(c, "empty-window", "never empty")]),
  ("local-linear", [A kernel-weighted mean is locally linear.],
    [It is locally constant, and biased at a boundary even for a line.],
    c => [Taken as one, it is #rival(c, "straight-line", "weighted mean")]),
  ("local-linear", [A local line always costs variance.],
    [It does at boundaries and where data are sparse. Inside it costs none, to first order.],
    c => [A cost everywhere is #rival(c, "variance", "a slope costs 10% or more everywhere")]),
  ("kernel-ridge", [Kernel ridge is a soft nearest-neighbor average.],
    [Its weights can be negative and need not sum to 1.],
    c => [A sum of 1 is #rival(c, "constant", "the weights sum to 1")]),
  ("kernel-ridge", [It has $n$ parameters, so $h$ need only be large enough.],
    [It has far fewer degrees of freedom, and $h$ can be too large.],
    c => [$n$ degrees are #outcome(c, "degrees-of-freedom", expected: "refuted")]),
  ("fourier-features", [Every kernel is $phi(x) dot phi(x')$ for some features.],
    [The box and Epanechnikov windows are not. The RBF kernel needs infinitely many.],
    c => [For those two it is #outcome(c, "gain", expected: "refuted")]),
).filter(entry => claim(entry.first()) != none and claim(entry.first()).part != none)

#context if target() != "html" and entries.len() > 12 { pagebreak(weak: true) }

#heading(numbering: none)[Common misstatements] <misstatements>

Each of these is easy to say in passing. The last column names the section that puts it to the test.

#styled("div", "misstatements", body => {
  show math.equation: set text(size: 1.15em)
  body
}, listing(
  (1fr, 1.4fr, 1fr),
  "lll",
  ([Often said], [What is true], [The check]),
  entries.map(((name, said, truth, check)) => {
    let place = label("claim-" + name)
    let number = context numbering("1.1", ..counter(heading).at(place))
    (said, truth, [#check(claim(name)) (#link(place, number)).])
  }).flatten(),
  size: 8pt,
  pad: (x: 5pt, y: 6pt),
))
