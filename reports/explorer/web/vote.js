// The neighbor vote, with the tie rules of sims.knn_classify:
//   - points tied at rank k share the remaining weight equally;
//   - under distance weights, points at distance zero are the only ones to vote;
//   - all classes with the largest vote are winners, and a coin picks one of them.

const ROUNDING = 1e-13; // 1/3 + 1/6 must tie with 1/2

/** The k-th smallest of the first `count` values. `low` and `high` are scratch space. */
function kthSmallest(values, count, k, low, high) {
  for (;;) {
    const pivot = values[k - 1];
    let below = 0;
    let above = 0;
    // Counting without a branch is several times faster on distances in random order.
    for (let i = 0; i < count; i++) {
      const value = values[i];
      low[below] = high[above] = value;
      below += +(value < pivot);
      above += +(value > pivot);
    }
    if (k <= below) {
      values = low;
      count = below;
    } else if (k > count - above) {
      values = high;
      k -= count - above;
      count = above;
    } else return pivot;
  }
}

/**
 * Answers one query at a time: `setNoise`, `measure`, then `elect` for one k or for falling ks.
 * `points` has arrays x, y and label, and `dimensions` noise features a point in the array noise.
 */
class Voter {
  constructor(points, { metric, weight, vote, classes }) {
    const n = points.x.length;
    this.points = points;
    this.squared = metric === "l2" || metric === "weighted";
    this.largest = metric === "linf";
    this.weight = metric === "weighted" ? weight : 1;
    this.byDistance = vote === "distance";
    this.everyRow = Int32Array.from(points.x, (_, row) => row);
    // The first `count` rows are still in the running. A key is a distance, or under l2 its square.
    this.count = 0;
    this.rows = new Int32Array(n);
    this.keys = new Float64Array(n);
    this.noiseKeys = new Float64Array(n);
    this.low = new Float64Array(n);
    this.high = new Float64Array(n);
    this.votes = new Float64Array(classes);
    this.setNoise(new Float64Array(points.dimensions));
  }

  /** Set the noise features of the queries to come. At first they are all zero. */
  setNoise(query) {
    const { noise, dimensions } = this.points;
    const { noiseKeys, squared, largest } = this;
    for (let row = 0, at = 0; at < noise.length; row++) {
      let key = 0;
      for (let j = 0; j < dimensions; j++) {
        const gap = Math.abs(noise[at++] - query[j]);
        key = squared ? key + gap * gap : largest ? Math.max(key, gap) : key + gap;
      }
      noiseKeys[row] = key;
    }
  }

  /** The key of a step (dx, dy), given the key of its noise features. */
  key(dx, dy, rest) {
    if (this.squared) return dx * dx + this.weight * dy * dy + rest;
    if (this.largest) return Math.max(Math.abs(dx), Math.abs(dy), rest);
    return Math.abs(dx) + Math.abs(dy) + rest;
  }

  distance(key) {
    return this.squared ? Math.sqrt(key) : key;
  }

  /** Enter the candidate rows, with their distances from (x, y). */
  measure(x, y, candidates = this.everyRow) {
    const { rows, keys, noiseKeys } = this;
    const { x: xs, y: ys } = this.points;
    for (let i = 0; i < candidates.length; i++) {
      const row = (rows[i] = candidates[i]);
      keys[i] = this.key(xs[row] - x, ys[row] - y, noiseKeys[row]);
    }
    this.count = candidates.length;
  }

  /** Keep the rows at most `margin` farther than the k-th nearest, and return the k-th key. */
  narrow(k, margin = 0) {
    const { rows, keys, count } = this;
    const edge = kthSmallest(keys, count, Math.min(k, count), this.low, this.high);
    const limit = margin ? (this.distance(edge) + margin) ** (this.squared ? 2 : 1) : edge;
    let kept = 0;
    for (let i = 0; i < count; i++) {
      const key = keys[i];
      rows[kept] = rows[i];
      keys[kept] = key;
      kept += +(key <= limit);
    }
    this.count = kept;
    return edge;
  }

  /** Fill `votes`, and return the winning classes as the bits of a number. */
  elect(k) {
    const edge = this.narrow(k);
    const { rows, keys, count, votes, byDistance } = this;
    const { label } = this.points;
    let tied = 0;
    let exact = false;
    for (let i = 0; i < count; i++) {
      tied += +(keys[i] === edge);
      exact ||= keys[i] === 0;
    }
    // Shares are multiplied by `tied`, which keeps equal votes whole and so exactly equal.
    const remaining = Math.min(k, count) - (count - tied);
    for (let c = 0; c < votes.length; c++) votes[c] = 0;
    for (let i = 0; i < count; i++) {
      let share = keys[i] < edge ? tied : remaining;
      if (byDistance) share = exact ? +(keys[i] === 0) : share / this.distance(keys[i]);
      votes[label[rows[i]]] += share;
    }
    let most = 0;
    let winners = 0;
    for (let c = 0; c < votes.length; c++) most = Math.max(most, votes[c]);
    for (let c = 0; c < votes.length; c++) winners |= +(votes[c] >= most * (1 - ROUNDING)) << c;
    return winners;
  }
}

/** The list of classes for each value that `elect` can return. */
const WINNERS = range(0, 31).map((bits) => range(0, 4).filter((c) => (bits >> c) & 1));
