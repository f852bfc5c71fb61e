// Draws the frames that `src/lib.rs` computes.

/** @typedef {{memory: WebAssembly.Memory, render_frame(seconds: number): number, toggle_heat(): void}} Exports */
/** @typedef {{circles: [x: number, y: number, radius: number, hue: number][], description: string}} Frame */

const { instance } = await WebAssembly.instantiateStreaming(fetch("browser.wasm"));
const world = /** @type {Exports} */ (instance.exports);
const context = /** @type {CanvasRenderingContext2D} */ (document.querySelector("canvas")?.getContext("2d"));
const checkbox = /** @type {HTMLInputElement} */ (document.querySelector("input"));
const inspector = /** @type {HTMLElement} */ (document.querySelector("pre"));

let previousTime = 0;

/** @param {number} time In milliseconds. */
function drawFrame(time) {
  const address = world.render_frame(Math.min((time - previousTime) / 1000, 0.05));
  previousTime = time;
  const bytes = new Uint8Array(world.memory.buffer, address);
  /** @type {Frame} */
  const frame = JSON.parse(new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0))));

  context.clearRect(0, 0, context.canvas.width, context.canvas.height);
  for (const [x, y, radius, hue] of frame.circles) {
    context.fillStyle = `hsl(${hue} 80% 60%)`;
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
  }
  inspector.textContent = frame.description;
  requestAnimationFrame(drawFrame);
}

checkbox.addEventListener("change", () => world.toggle_heat());
checkbox.disabled = false;
requestAnimationFrame(drawFrame);
