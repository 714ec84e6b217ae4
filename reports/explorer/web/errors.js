// Training and test errors, and the chart of both against k.

/** A job that returns how many of the queries the vote gets wrong, for each of the rising `ks`. */
function* countMistakes(voter, queries, ks) {
  const { x, y, label, coin, noise, dimensions } = queries;
  const mistakes = ks.map(() => 0);
  const judge = (i) => {
    if (dimensions) voter.setNoise(noise.subarray(i * dimensions, (i + 1) * dimensions));
    voter.measure(x[i], y[i]);
    for (let column = ks.length - 1; column >= 0; column--) {
      const winners = WINNERS[voter.elect(ks[column])];
      mistakes[column] += +(winners[coin[i] % winners.length] !== label[i]);
    }
  };
  for (let i = 0; i < x.length; i++) {
    judge(i);
    if (i % 32 === 31) yield;
  }
  return mistakes;
}

/** A job that returns both errors for each of `ks`, and the interval of the test error. */
function* errorRates(train, ks) {
  const { tests, intervals } = DATA.classify;
  const voter = new Voter(train, settings);
  const onTest = yield* countMistakes(voter, testSet(), ks);
  const onTraining = yield* countMistakes(voter, train, ks);
  return {
    ks,
    training: onTraining.map((count) => count / train.x.length),
    test: onTest.map((count) => count / tests),
    low: onTest.map((count) => intervals[0][count]),
    high: onTest.map((count) => intervals[1][count]),
  };
}

function drawErrorCurves(box, { ks: x, training, test, low, high }, k) {
  const { bayes, limit, bound } = population();
  // The largest ks may run off the top, so that the dip stays easy to see.
  const wanted = Math.max(1.5 * bound, 1.2 * high[0], high[x.indexOf(k)], training[x.indexOf(k)]);
  const step = wanted > 0.3 ? 0.1 : 0.05;
  const ticks = range(0, Math.ceil(Math.min(wanted, 1) / step)).map((i) => i * step);
  const yAxis = { from: 0, to: ticks.at(-1), ticks, format: wholePercent };
  const to = Math.max(x.at(-1), 3);
  const xTicks = [1, 3, 10, 30, 100].filter((tick) => tick <= to);
  drawChart(box, { from: 1, to, log: true, ticks: xTicks, label: "neighbors k" }, yAxis, [
    marker(k, yAxis),
    { kind: "bars", look: "bound", x: [1], low: [bayes], high: [bound] },
    { kind: "line", look: "truth", x: [1, to], y: [bayes, bayes] },
    { kind: "line", look: "second", x, y: training },
    { kind: "band", look: "first", x, low, high },
    { kind: "line", look: "first", x, y: test },
    { kind: "dots", look: "hollow", size: 3.5, x: [1], y: [limit] },
  ]);
}
