// Tests `examples/browser` in headless Chromium: `node browser.js MODULE SCREENSHOT`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const [modulePath, screenshotPath] = process.argv.slice(2);
const exampleDirectory = fileURLToPath(new URL("../../examples/browser", import.meta.url));
const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  const page = await browser.newPage({ viewport: { width: 760, height: 640 } });
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => assert.fail(error));
  // Every request is answered from a file, so no server is needed.
  await page.route("**/*", (route) => {
    const { pathname } = new URL(route.request().url());
    return route.fulfill({ path: pathname.endsWith(".wasm") ? modulePath : exampleDirectory + pathname });
  });
  await page.goto("http://localhost/index.html");

  /**
   * Waits until the canvas has more than `minimum` and at most `maximum` distinct opaque colours.
   * @type {(minimum: number, maximum: number) => Promise<unknown>}
   */
  const waitForColourCount = (minimum, maximum) =>
    page.waitForFunction(
      ([minimum, maximum]) => {
        const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
        const image = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height);
        const pixels = new Uint32Array(image?.data.buffer ?? new ArrayBuffer(0));
        // Antialiasing does not produce a run of one colour.
        const isSolid = pixels.filter((pixel, index) => pixel !== 0 && pixel === pixels[index + 4]);
        const { size } = new Set(isSolid.filter((pixel) => pixel >>> 24 === 255));
        return size > minimum && size <= maximum;
      },
      [minimum, maximum],
    );
  const captureCanvas = () => page.locator("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => canvas.toDataURL());
  const waitForText = (/** @type {RegExp} */ text) => page.locator("pre", { hasText: text }).waitFor();

  await waitForColourCount(0, 20);
  const firstFrame = await captureCanvas();
  await page.waitForFunction((frame) => document.querySelector("canvas")?.toDataURL() !== frame, firstFrame);
  await waitForText(/^(?!.*heat).*radius/s);

  await page.getByRole("checkbox").check();
  await waitForText(/heat: [1-9]/);
  await waitForColourCount(20, Infinity);
  await page.screenshot({ path: screenshotPath });

  await page.getByRole("checkbox").uncheck();
  await waitForText(/^(?!.*heat).*radius/s);
  await waitForColourCount(0, 20);
  console.log("the browser example passed");
} finally {
  await browser.close();
}
