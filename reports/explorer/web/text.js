// Numbers as text, and text into the page. Nothing is ever written as markup.

const byId = (id) => document.getElementById(id);
const grouped = (number) => number.toLocaleString("en-US");
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

function powerOfTen(exponent) {
  const raise = (sign) => "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"["-0123456789".indexOf(sign)];
  return `10${Array.from(String(exponent), raise).join("")}`;
}

/** Three significant digits, with a power of ten if the number is tiny or huge. */
function significant(number) {
  if (number === 0) return "0";
  if (number >= 1e-3 && number < 100) return number.toPrecision(3);
  const [mantissa, exponent] = number.toExponential(2).split("e");
  return `${mantissa} × ${powerOfTen(Number(exponent))}`;
}

/** Put each text into the elements under `root` whose `data-text` names it. */
function write(root, texts) {
  for (const [name, text] of Object.entries(texts)) {
    for (const node of root.querySelectorAll(`[data-text="${name}"]`)) node.textContent = text;
  }
}
