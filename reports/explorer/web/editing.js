// Mouse, touch and keyboard on the board.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CENTER = { x: BOARD / 2, y: BOARD / 2 };

const onBoard = (x, y) => ({
  x: clamp(Math.round(x), 0, BOARD),
  y: clamp(Math.round(y), 0, BOARD),
});

class Editor {
  cursor = null; // the place of the query
  selected = null; // the id of the point that is held
  #grip = null; // during a drag, the step from the pointer to that point

  /** `onMove` is called whenever the cursor or the selection may have changed. */
  constructor(board, onMove) {
    this.board = board;
    const listen = (type, handle) => {
      const listener = (event) => {
        handle(event);
        onMove();
      };
      board.addEventListener(type, listener, { passive: false });
    };
    listen("pointerdown", (event) => event.isPrimary && !event.button && this.#press(event));
    listen("pointermove", (event) => event.isPrimary && this.#hover(event));
    listen("lostpointercapture", () => (this.selected = this.#grip = null));
    listen("pointerleave", (event) => event.pointerType === "mouse" && (this.cursor = null));
    listen("click", (event) => this.#click(event));
    // A finger on a point drags it. Anywhere else it scrolls the page.
    listen("touchstart", (event) => this.#grip && event.preventDefault());
    listen("keydown", (event) => this.#key(event) && event.preventDefault());
    listen("focus", () => board.matches(":focus-visible") && (this.cursor ??= CENTER));
    listen("blur", () => (this.selected = null));
  }

  #place({ clientX, clientY }) {
    const { left, top, width } = this.board.getBoundingClientRect();
    return onBoard(((clientX - left) * BOARD) / width, ((clientY - top) * BOARD) / width);
  }

  /** The point that looks nearest to `place`, if one is within `reach`. */
  #nearest(place, reach = Infinity) {
    const { x, y, ids } = trainingSet();
    const gaps = x.map((_, row) => Math.hypot(x[row] - place.x, y[row] - place.y));
    const least = Math.min(...gaps);
    return least <= reach ? ids[gaps.indexOf(least)] : null;
  }

  #under(event) {
    const pixels = event.pointerType === "touch" ? 18 : 10;
    return this.#nearest(this.#place(event), (pixels * BOARD) / this.board.clientWidth);
  }

  #point(id) {
    const { x, y, label, ids } = trainingSet();
    const row = ids.indexOf(id);
    return row < 0 ? null : { x: x[row], y: y[row], label: label[row] };
  }

  #select(id) {
    const point = this.#point(id);
    this.selected = point && id;
    if (point) this.cursor = onBoard(point.x, point.y);
  }

  /** Move the cursor, and with it the point that is held. */
  #moveTo(x, y) {
    this.cursor = onBoard(x, y);
    const held = this.#point(this.selected);
    if (held) editPoint(this.selected, { ...held, ...this.cursor });
  }

  #add(label) {
    const id = unusedId();
    if (id) editPoint(id, { ...this.cursor, label });
    this.selected = null;
  }

  #remove(id) {
    if (this.#point(id) && trainingSet().ids.length > 1) editPoint(id, null);
    this.selected = null;
  }

  #press(event) {
    const place = (this.cursor = this.#place(event));
    this.#select(settings.tool === "move" ? this.#under(event) : null);
    if (this.selected === null) return;
    this.#grip = { x: this.cursor.x - place.x, y: this.cursor.y - place.y };
    this.board.setPointerCapture(event.pointerId);
  }

  #hover(event) {
    const { x, y } = this.#place(event);
    if (this.#grip) return this.#moveTo(x + this.#grip.x, y + this.#grip.y);
    this.cursor = { x, y };
    this.selected = null;
    this.board.classList.toggle("on-point", this.#under(event) !== null);
  }

  #click(event) {
    this.cursor = this.#place(event);
    if (settings.tool === "add") this.#add(settings.brush);
    if (settings.tool === "remove") this.#remove(this.#under(event));
  }

  /** Returns whether the key was one of ours. */
  #key({ key, shiftKey, ctrlKey, metaKey, altKey }) {
    if (ctrlKey || metaKey || altKey) return false;
    const cursor = (this.cursor ??= CENTER);
    const turn = { n: 1, p: -1 }[key.toLowerCase()];
    if (key in ARROWS) {
      const [dx, dy] = ARROWS[key].map((sign) => (sign * BOARD) / (shiftKey ? 16 : 80));
      this.#moveTo(cursor.x + dx, cursor.y + dy);
    } else if (key === "Enter" || key === " ") {
      this.#select(this.selected === null ? this.#nearest(cursor) : null);
    } else if (turn) {
      const { ids } = trainingSet();
      const row = ids.indexOf(this.selected ?? this.#nearest(cursor));
      this.#select(ids.at((row + turn) % ids.length));
    } else if (key === "Delete" || key === "Backspace") {
      this.#remove(this.selected ?? this.#nearest(cursor));
    } else if (key === "Escape") this.selected = null;
    else if (key >= 1 && key <= settings.classes) this.#add(key - 1);
    else return false;
    return true;
  }
}
