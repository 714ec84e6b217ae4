// The training and test sets: rows of the embedded pool, with the reader's edits applied.

const BOARD = DATA.classify.board;
const FIRST_ADDED_ID = SIZES.at(-1); // smaller ids count the points of the sample
const LAST_ID = 2 * FIRST_ADDED_ID - 1;

const population = () => DATA.classify.problems[settings.problem][settings.classes];

/** Samples start at 0, 1/2, 1/4, 3/4, ... of the pool, so they overlap as late as possible. */
function sampleStart() {
  let start = 0;
  let step = DATA.classify.pool;
  for (let bits = settings.sample - 1; bits; bits >>= 1) start += (bits & 1) * (step /= 2);
  return start;
}

/** A map from ids to {x, y, label}, or to null for a removed point. */
function readEdits() {
  const edits = new Map();
  for (const text of settings.edits.split("_").filter(Boolean)) {
    const [id, x, y, label] = text.split("-").map(Number);
    if (x === undefined) edits.set(id, null);
    else if (id <= LAST_ID && Math.max(x, y) <= BOARD && label < settings.classes) {
      edits.set(id, { x, y, label });
    }
  }
  return edits;
}

/** Put the point `id` at {x, y, label}, or remove it if given null. */
function editPoint(id, point) {
  const edits = readEdits().set(id, point);
  if (!point && id >= FIRST_ADDED_ID) edits.delete(id);
  const text = ([key, to]) => (to ? [key, to.x, to.y, to.label].join("-") : key);
  change({ edits: Array.from(edits, text).join("_") });
}

/** The id for a new point, or undefined if there is room for no more. */
function unusedId() {
  const edits = readEdits();
  return range(FIRST_ADDED_ID, LAST_ID).find((id) => !edits.get(id));
}

function pointsAt(rows) {
  const { noiseDimensions, noise: steps, coins } = DATA.classify;
  const { x, y, label, noiseUnit } = population();
  const dimensions = settings.noise;
  const noise = new Float64Array(rows.length * dimensions);
  rows.forEach((row, i) => {
    for (let j = 0; j < dimensions; j++) {
      noise[i * dimensions + j] = noiseUnit * steps[row * noiseDimensions + j];
    }
  });
  const pick = (Type, column) => new Type(rows.map((row) => column[row]));
  return {
    x: pick(Float64Array, x),
    y: pick(Float64Array, y),
    label: pick(Uint8Array, label),
    coin: pick(Uint8Array, coins),
    noise,
    dimensions,
  };
}

function trainingSet() {
  const edits = readEdits();
  const added = [...edits.keys()].filter((id) => id >= FIRST_ADDED_ID);
  const kept = [...range(0, settings.n - 1), ...added].filter((id) => edits.get(id) !== null);
  const ids = kept.length ? kept : [0]; // a vote needs a voter, whatever the URL says
  const start = sampleStart();
  const points = pointsAt(ids.map((id) => (start + id) % DATA.classify.pool));
  ids.forEach((id, row) => {
    for (const [column, value] of Object.entries(edits.get(id) ?? {})) points[column][row] = value;
  });
  return { ...points, ids };
}

function testSet() {
  const { pool, tests } = DATA.classify;
  return pointsAt(range(pool, pool + tests - 1));
}
