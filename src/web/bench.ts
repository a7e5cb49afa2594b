// Measures the built studio. `npm run bench` runs this, after `cargo build --release`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { launch } from "./browser.ts";
import { ENGINE, inRepository, STUDIO } from "./paths.ts";
import { startEngine } from "./studio/wasm.ts";

const SUITE = inRepository("tests/conformance");

async function measure(name: string, runs: number, milliseconds: (run: number) => Promise<number>): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) times.push(await milliseconds(run));
  const [least = 0, median = 0] = [0, runs >> 1].map((place) => times.toSorted((a, b) => a - b)[place]);
  console.log(`${name}: ${median.toFixed(0)} ms (median of ${runs}; at best ${least.toFixed(0)})`);
  return median;
}

/** Opens the studio as a new visitor, who has no cache. */
async function visit(browser: Browser): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(`new MutationObserver(() => {
    window.shownAt ??= document.querySelector("body:not(.starting) .screens canvas") ? performance.now() : undefined;
  }).observe(document, { subtree: true, childList: true, attributes: true })`);
  await page.goto(pathToFileURL(STUDIO).href);
  await page.locator(".screens canvas").first().waitFor();
  return page;
}

async function firstScreen(browser: Browser): Promise<number> {
  const page = await visit(browser);
  const shownAt = await page.evaluate<number>("window.shownAt");
  await page.close();
  return shownAt;
}

/** From typing a new first run, which changes every frame after it, to the last frame drawn on every version. */
function edit(page: Page, run: number): Promise<number> {
  const inputs = `${run + 1}L ${"9R 9L 1F 1 ".repeat(500)}`;
  return page.getByRole("textbox", { name: "Inputs" }).evaluate(
    (field: HTMLTextAreaElement, { inputs, frames }) =>
      new Promise<number>((resolve) => {
        const [counter, began] = [document.querySelector(".counter"), performance.now()];
        const watch = new MutationObserver(() => {
          if (counter?.textContent?.startsWith(`Frame ${frames} of ${frames}`)) resolve(performance.now() - began);
        });
        if (counter) watch.observe(counter, { childList: true });
        field.value = inputs;
        field.dispatchEvent(new Event("input"));
      }),
    { inputs, frames: 10_001 + run },
  );
}

async function edits(browser: Browser, name: string, files: string[]): Promise<void> {
  const page = await visit(browser);
  await page.locator("input[type=file]").setInputFiles(files.map((file) => `${SUITE}/${file}`));
  if (files.length > 0) await page.getByText("Dismiss").waitFor();
  await page.waitForTimeout(2000);
  await page.getByRole("checkbox", { name: "Through deaths" }).check();
  await measure(`An edit to 10,000 frames on five versions, ${name}`, 21, (run) => edit(page, run));
  await page.close();
}

/** Node runs WebAssembly as Chromium does, and can tell the processor's time from the wall's. */
async function solver(): Promise<void> {
  const call = await startEngine(await WebAssembly.compile(readFileSync(ENGINE)), {
    progress() {},
    panic: console.error,
  });
  const request = {
    draft: { setup: "v6hit strat 1\nlevel example:hidden-halo.room\non 2.0,2.2,2.3,2.4", inputs: "" },
    question: { room: "1,0", rect: "", goal: "place", opening: 0, allowsDeaths: false, seconds: 600 },
  };
  // The first run is compiled as it goes, and the threads that do so would be counted.
  assert.match(call({ call: "solve", ...request }), /"optimal"/);
  const inBrowser = await measure("Proving the first example's route on four versions, in WebAssembly", 5, async () => {
    const before = process.cpuUsage();
    call({ call: "solve", ...request });
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  });
  const command = `${inRepository("target/release/")}${JSON.parse(call({ call: "command", ...request })).ok} --threads 1`;
  const native = await measure("The same on one native core", 5, async () => {
    const timed = `TIMEFORMAT='%U %S'; { time ${command} >/dev/null 2>&1; } 2>&1`;
    const [user = 0, system = 0] = execFileSync("bash", ["-c", timed], { cwd: SUITE, encoding: "utf8" })
      .split(" ")
      .map(Number);
    return (user + system) * 1000;
  });
  console.log(`WebAssembly takes ${(inBrowser / native).toFixed(2)} times as long`);
}

console.log(`The file: ${(statSync(STUDIO).size / 1e6).toFixed(2)} MB`);
const browser = await launch();
await measure("The first screen", 5, () => firstScreen(browser));
await edits(browser, "in the first example", []);
await edits(browser, "in a level full of enemies", ["enemies.vvvvvv", "sprites.png"]);
await browser.close();
await solver();
