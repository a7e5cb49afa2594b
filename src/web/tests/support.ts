// A real Chromium, the built studio, and the command line to hold it to.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, type TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { zipSync } from "fflate";
import type { BrowserContext, BrowserContextOptions, Locator, Page } from "playwright-core";
import { launch } from "../browser.ts";
import { inRepository, STUDIO } from "../paths.ts";

const browser = await launch();
export const desk = mkdtempSync(join(tmpdir(), "v6hit-studio-"));
after(async () => {
  await browser.close();
  rmSync(desk, { recursive: true });
});

export const STUDIO_ADDRESS = pathToFileURL(STUDIO).href;

/** Opens a page as a new visitor. The test fails if the page throws, or asks any other server for anything. */
export async function visit(test: TestContext, address = STUDIO_ADDRESS, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(Number(process.env.TIMEOUT ?? 60_000));
  const faults: string[] = [];
  context.on("weberror", (error) => faults.push(String(error.error().stack)));
  context.on(
    "console",
    (message) =>
      message.type() === "error" &&
      !message.text().startsWith("Failed to load resource") &&
      faults.push(message.text()),
  );
  context.on(
    "request",
    (request) =>
      /^(file|blob|data):/.test(request.url()) || request.url().startsWith(address) || faults.push(request.url()),
  );
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return openIn(context, address);
}

/** Opens another tab of the same visitor. */
export async function openIn(context: BrowserContext, address = STUDIO_ADDRESS): Promise<Page> {
  const page = await context.newPage();
  await page.goto(address);
  await page.locator("body:not(.starting) main").waitFor();
  return page;
}

export async function reload(page: Page): Promise<void> {
  await page.reload();
  await page.locator("body:not(.starting) main").waitFor();
}

/** Runs `v6hit studio` at the desk, and returns its address. Its work is kept in `store`. */
export async function serve(
  test: TestContext,
  files: string[] = [],
  store = mkdtempSync(join(desk, "store-")),
): Promise<string> {
  const env = { ...process.env, HOME: desk, V6HIT_STUDIO: store };
  const server = spawn(inRepository("target/debug/v6hit"), ["studio", "--no-browser", ...files], { cwd: desk, env });
  test.after(() => server.kill());
  const [line] = await Promise.race([
    once(server.stdout, "data"),
    once(server, "exit").then(() => assert.fail("it did not start")),
  ]);
  return String(line).trim();
}

/** A link that Share gives, as an address of this copy of the studio. */
export const addressOf = (link: string) => `${STUDIO_ADDRESS}#${link.split("#")[1]}`;

/** Waits until something that can be seen has this text. */
export async function sees(within: Page | Locator, text: string | RegExp): Promise<void> {
  await within.getByText(text).filter({ visible: true }).first().waitFor();
}

export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).first().click();
export const openTab = (page: Page, name: string) => page.getByRole("tab", { name }).click();
export const choose = (page: Page, name: string, label: string) =>
  page.getByRole("combobox", { name, exact: true }).selectOption({ label });
export const isGone = (page: Page, text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor({ state: "detached" });
export const EXAMPLE = "6R 1RF 11R 1RF 33R";
export const inputsOf = (page: Page) => page.getByRole("textbox", { name: "Inputs" });
export const screens = (page: Page) => page.locator(".screens canvas").filter({ visible: true });
export const pictureOf = (canvas: Locator) => canvas.evaluate((element: HTMLCanvasElement) => element.toDataURL());

/** Tries a check until it passes, for what the page draws a moment after it is asked to. */
export async function eventually(check: () => Promise<void>): Promise<void> {
  for (let tries = 0; tries < 600; tries++) {
    try {
      return await check();
    } catch {
      await setTimeout(50);
    }
  }
  await check();
}

export const hasValue = (field: Locator, wanted: string | RegExp) =>
  eventually(async () => {
    const value = await field.inputValue();
    assert.ok(typeof wanted === "string" ? value === wanted : wanted.test(value), `${value} is not ${wanted}`);
  });

/** Clicks a point of the room on the first screen. */
export async function clickRoom(page: Page, x: number, y: number): Promise<void> {
  const canvas = screens(page).first();
  const scale = (await canvas.evaluate((element) => element.clientWidth)) / 320;
  await canvas.click({ position: { x: (x + 0.5) * scale, y: (y + 0.5) * scale } });
}

/** Drops files on the page, and lays the same ones on the desk. */
export async function drop(page: Page, files: Record<string, Uint8Array | string>): Promise<void> {
  const encoded = Object.entries(files).map(([name, contents]) => {
    writeFileSync(join(desk, name), contents);
    return { name, base64: Buffer.from(contents).toString("base64") };
  });
  await page.evaluate((files) => {
    const dataTransfer = new DataTransfer();
    for (const { name, base64 } of files) {
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, encoded);
  await isGone(page, /^Reading .*…$/);
  await sees(page.locator(".notices"), `${encoded[0]?.name}:`);
}

/** Presses a button, and lays the file that it downloads on the desk. */
export async function download(page: Page, button: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  await file.saveAs(join(desk, file.suggestedFilename()));
  return file.suggestedFilename();
}

/** Runs a command line at the desk, as a user who pasted it would. */
export function shell(command: string): { stdout: string; stderr: string } {
  const env = { ...process.env, PATH: `${inRepository("target/debug")}:${process.env.PATH}`, HOME: desk };
  return spawnSync("sh", ["-c", command], { cwd: desk, env, encoding: "utf8" });
}

export const ours = (path: string) => readFileSync(inRepository(path));

export const LEVEL = ours("tests/conformance/enemies.vvvvvv");
export const DATA_ZIP = zipSync({
  "graphics/sprites.png": ours("tests/conformance/sprites.png"),
  "graphics/flipsprites.png": ours("tests/conformance/flipsprites.png"),
});

/** GitHub's ZIP of a miniature that has the source's shape and none of its rooms. */
export function sourceZip(): Uint8Array {
  const root = inRepository("tests/fixtures/source");
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) =>
    statSync(join(root, path)).isFile(),
  );
  return zipSync({
    ...Object.fromEntries(paths.map((path) => [`VVVVVV-master/${path}`, readFileSync(join(root, path))])),
    "VVVVVV-master/mobile_version/data/bitmapsprites.png": ours("spritesheets/sprites.png"),
  });
}

/** Two rooms with a floor, and a checkpoint on a conveyor that runs into a spike. */
export const TRAPPED_LEVEL = `<MapData version="2"><Data><mapwidth>2</mapwidth><mapheight>1</mapheight>
<contents>${Array.from({ length: 80 * 30 }, (_, index) => (index >= 80 * 25 ? 80 : index === 23 * 80 + 9 ? 8 : 0))},</contents>
<edEntities>
<edentity x="14" y="21" t="16" p1="0"/><edentity x="12" y="22" t="10" p1="1"/><edentity x="11" y="24" t="2" p1="6"/>
</edEntities></Data></MapData>`;
