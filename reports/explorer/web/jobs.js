// Long calculations, cut into slices so that the page answers input between them.

const SLICE_MILLISECONDS = 10;

/**
 * Runs one generator at a time, and drops it when the next is started. The generator yields
 * wherever it can pause. If it yields a number, it rests for that many milliseconds.
 */
class Runner {
  #job = null;

  constructor(afterSlice) {
    this.afterSlice = afterSlice;
  }

  /** Work on `job` for up to `milliseconds` now, and on the rest of it later. */
  start(job, milliseconds) {
    this.#job = job;
    this.#slice(job, milliseconds);
  }

  stop() {
    this.#job = null;
  }

  #slice(job, milliseconds) {
    if (job !== this.#job) return;
    const deadline = performance.now() + milliseconds;
    let step;
    do step = job.next();
    while (!step.done && !step.value && performance.now() < deadline);
    this.afterSlice();
    if (step.done) return;
    const resume = () => this.#slice(job, SLICE_MILLISECONDS);
    if (step.value) setTimeout(resume, step.value);
    else soon(resume);
  }
}

/** Call `work` after any waiting input. A message, unlike a timer, has no minimum delay. */
function soon(work) {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    work();
  };
  port2.postMessage(null);
}
