// The numbers that Python computed. A packed array becomes nested lists of typed arrays.

const ARRAY_TYPES = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  float32: Float32Array,
};

function unpack({ dtype, shape, base64 }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return nest(new ARRAY_TYPES[dtype](bytes.buffer), shape);
}

function nest(flat, [length, ...inner]) {
  if (!inner.length) return flat;
  const step = flat.length / length;
  return Array.from({ length }, (_, i) => nest(flat.subarray(i * step, (i + 1) * step), inner));
}

const DATA = JSON.parse(document.getElementById("data").textContent, (_, value) =>
  value.base64 ? unpack(value) : value,
);

const range = (low, high) => Array.from({ length: high - low + 1 }, (_, i) => low + i);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
