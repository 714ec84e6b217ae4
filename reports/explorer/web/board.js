// What is drawn over the regions: the points, and one query with its neighbors.

const CLASS_NAMES = ["A", "B", "C", "D", "E"];
/** The report's markers, of radius about 1: circle, square, triangle, diamond, triangle down. */
const SHAPES = [
  ring(0, 0, 1),
  "M-.88,-.88H.88V.88H-.88Z",
  "M0,-1.3L1.2,.85H-1.2Z",
  "M0,-1.28L1.15,0L0,1.28L-1.15,0Z",
  "M0,1.3L1.2,-.85H-1.2Z",
];

function classIcon(label) {
  const shape = svg("path", { d: SHAPES[label], fill: DATA.palette[label] });
  return svg("svg", { class: "icon", viewBox: "-1.4 -1.4 2.8 2.8", "aria-hidden": true }, shape);
}

/** The radius of a marker in CSS pixels, for n of them on a board this wide. */
const markerRadius = (n, width) => clamp((0.7 * Math.sqrt(width)) / n ** 0.25, 2, 7);

/** The context of a square canvas, cleared, with one pixel for each of the screen's. */
function sharpContext(canvas) {
  const side = Math.round(canvas.clientWidth * devicePixelRatio);
  if (canvas.width !== side || canvas.height !== side) canvas.width = canvas.height = side;
  const context = canvas.getContext("2d");
  context.resetTransform();
  context.clearRect(0, 0, side, side);
  return context;
}

/** One marker as a small image, since stamping it is faster than filling a path. */
function stamp(label, radius) {
  const side = 2 * Math.ceil(1.7 * radius);
  const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
  const context = canvas.getContext("2d");
  const shape = new Path2D(SHAPES[label]);
  context.setTransform(radius, 0, 0, radius, side / 2, side / 2);
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 0.45, lineJoin: "round" });
  context.fillStyle = DATA.palette[label];
  context.stroke(shape);
  context.fill(shape);
  return canvas;
}

function drawPoints(canvas, { x, y, label }) {
  const context = sharpContext(canvas);
  const radius = markerRadius(x.length, canvas.clientWidth) * devicePixelRatio;
  const stamps = SHAPES.map((_, c) => stamp(c, radius));
  const place = (at) => Math.round((at * canvas.width) / BOARD - stamps[0].width / 2);
  label.forEach((c, i) => context.drawImage(stamps[c], place(x[i]), place(y[i])));
}

/** The path of all places at distance r from (x, y). */
function levelSet(x, y, r, { squared, largest, weight }) {
  if (largest) return `M${x - r},${y - r}h${2 * r}v${2 * r}h${-2 * r}Z`;
  if (!squared) return `M${x - r},${y}L${x},${y - r}L${x + r},${y}L${x},${y + r}Z`;
  const arc = `a${r},${r / Math.sqrt(weight)} 0 1 0`;
  return `M${x - r},${y}${arc} ${2 * r},0${arc} ${-2 * r},0`;
}

/** The marks and the sentence for a query. `unit` is a CSS pixel on the board. */
function describeQuery(train, { x, y }, unit) {
  const voter = new Voter(train, settings);
  voter.measure(x, y);
  const radius = voter.distance(voter.narrow(settings.k));
  const winners = WINNERS[voter.elect(settings.k)].map((c) => CLASS_NAMES[c]);
  const neighbors = Array.from(voter.rows.subarray(0, voter.count), (i) => [
    train.x[i],
    train.y[i],
  ]);
  const halo = 1.75 * unit * markerRadius(train.x.length, BOARD / unit);
  const arm = 6 * unit;
  const paths = {
    level: levelSet(x, y, radius, voter),
    spokes: neighbors.map((point) => `M${x},${y}L${point}`).join(""),
    neighbors: neighbors.map((point) => ring(...point, halo)).join(""),
    query: `M${x - arm},${y}h${2 * arm}M${x},${y - arm}v${2 * arm}`,
  };
  const total = voter.votes.reduce((sum, votes) => sum + votes);
  const shares = Array.from(voter.votes).flatMap((votes, c) =>
    votes ? [classIcon(c), `${CLASS_NAMES[c]}\u00a0${wholePercent(votes / total)} `] : [],
  );
  const result = winners.length > 1 ? "Tied, so a coin decides." : `${winners} wins.`;
  return { paths, words: ["Votes: ", ...shares, `→ ${result}`] };
}

function describeSelection(train, row, unit) {
  const [x, y, label] = [train.x[row], train.y[row], train.label[row]];
  const place = `${wholePercent(x / BOARD)} across, ${wholePercent(y / BOARD)} down`;
  return {
    paths: { selection: ring(x, y, 12 * unit) },
    words: ["Holding a point of class ", classIcon(label), `${CLASS_NAMES[label]}, ${place}.`],
  };
}

/** Show the selected point if there is one, and otherwise the query at the cursor. */
function drawOverlay(train, { cursor, selected }) {
  const unit = BOARD / byId("board").clientWidth;
  const row = train.ids.indexOf(selected);
  let shown = { paths: {}, words: [] };
  if (row >= 0) shown = describeSelection(train, row, unit);
  else if (cursor) shown = describeQuery(train, cursor, unit);
  const marks = Object.entries(shown.paths).map(([name, d]) => svg("path", { class: name, d }));
  byId("overlay").replaceChildren(...marks);
  byId("status").replaceChildren(...shown.words);
}
