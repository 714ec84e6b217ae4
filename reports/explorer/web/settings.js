// All that decides what the page shows. It lives in the URL's hash, so a view can be shared.

const SIZES = [5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1000, 1500, 2000];
const NEIGHBORS = [1, 2, 3, 4, 5, 6, 7, 9, 11, 15, 21, 31, 45, 65, 101, 151, 199];

/** Each setting has a list of `options`, or a `pattern` that its text must match. */
const SETTINGS = {
  view: { initial: "classify", options: ["classify", "curse", "smoothing"] },

  problem: { initial: "spiral", options: Object.keys(DATA.classify.problems) },
  classes: { initial: 3, options: range(2, 5) },
  n: { initial: 200, options: SIZES },
  sample: { initial: 1, options: range(1, 64) },
  noise: { initial: 0, options: range(0, DATA.classify.noiseDimensions) },
  k: { initial: 7, options: NEIGHBORS },
  metric: { initial: "l2", options: ["l1", "l2", "linf", "weighted"] },
  weight: { initial: 9, options: [1 / 64, 1 / 16, 1 / 4, 1, 4, 9, 16, 64] },
  vote: { initial: "uniform", options: ["uniform", "distance"] },
  shade: { initial: "vote", options: ["vote", "truth"] },
  bayes: { initial: true, options: [false, true] },
  tool: { initial: "move", options: ["move", "add", "remove"] },
  brush: { initial: 0, options: range(0, 4) },
  edits: { initial: "", pattern: /^(\d{1,4}(-\d{1,4}-\d{1,4}-\d)?(_|$))*$/ },

  d: { initial: 5, options: DATA.curse.dimensions },
  points: { initial: 1000, options: DATA.curse.sizes },
  r: { initial: 0.4, options: DATA.curse.edges },

  neighbors: { initial: 5, options: DATA.smoothing.neighbors },
  h: { initial: 0.05, options: DATA.smoothing.bandwidths },
  draw: { initial: 1, options: range(1, DATA.smoothing.y.length) },
  band: { initial: true, options: [false, true] },
  others: { initial: false, options: [false, true] },
};

const settings = {};
let hashTimer;

/** The value that `text` stands for, or the initial one if it stands for none. */
function parseSetting(name, text) {
  const { initial, options, pattern } = SETTINGS[name];
  if (pattern) return text && pattern.test(text) ? text : initial;
  return options.find((option) => String(option) === text) ?? initial;
}

/** The place of a setting's value among its options. */
const position = (name) => SETTINGS[name].options.indexOf(settings[name]);

function change(values) {
  Object.assign(settings, values);
  settings.brush = Math.min(settings.brush, settings.classes - 1);
  // Browsers limit how often a page may rewrite its address, and a drag would exceed that.
  clearTimeout(hashTimer);
  hashTimer = setTimeout(writeHash, 150);
  dispatchEvent(new Event("settings"));
}

function readHash() {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.keys(SETTINGS).map((name) => [name, parseSetting(name, given.get(name))]);
  change(Object.fromEntries(entries));
}

function writeHash() {
  const changed = Object.entries(settings).filter(([name, v]) => v !== SETTINGS[name].initial);
  const hash = String(new URLSearchParams(changed));
  if (hash !== location.hash.slice(1)) history.replaceState(null, "", `#${hash}`);
}
