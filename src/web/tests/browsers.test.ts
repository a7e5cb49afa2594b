// The main jobs in Debian's three browsers, from disk and from `v6hit studio`. Playwright drives only its own builds of
// Firefox and WebKit, so the jobs are a script that runs inside the page.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { type TestContext, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";
import { onPath } from "../browser.ts";
import { DATA_ZIP, desk, STUDIO_ADDRESS, serve, TRAPPED_LEVEL, visit } from "./support.ts";

interface Tab {
  open(address: string): Promise<unknown>;
  /** The value of an expression that gives a promise. */
  run(expression: string): Promise<unknown>;
}

async function chromium(t: TestContext): Promise<Tab> {
  const page = await visit(t);
  await page.context().removeAllListeners("request");
  return { open: (address) => page.goto(address), run: (expression) => page.evaluate(expression) };
}

async function firefox(t: TestContext): Promise<Tab> {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: onPath("firefox-esr", "firefox"),
    protocolTimeout: 600_000,
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  return { open: (address) => page.goto(address), run: (expression) => page.evaluate(expression) };
}

async function webKit(t: TestContext): Promise<Tab> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  probe.close();
  // WebKit's own sandbox cannot start inside a container, where tests run as root.
  const asRoot = process.getuid?.() === 0 && { WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS: "1" };
  const env = { ...process.env, ...asRoot, HOME: desk, WEBKIT_DISABLE_COMPOSITING_MODE: "1" };
  const driver = spawn("xvfb-run", ["-a", onPath("WebKitWebDriver"), `--port=${port}`], {
    env,
    detached: true,
    stdio: "ignore",
  });
  t.after(() => process.kill(-(driver.pid ?? assert.fail())));
  const post = async (path: string, body: object) => {
    const { value } = await (
      await fetch(`http://127.0.0.1:${port}/session${path}`, { method: "POST", body: JSON.stringify(body) })
    ).json();
    assert.equal(value?.error, undefined, value?.message);
    return value;
  };
  for (let tries = 0; tries < 100 && !(await fetch(`http://127.0.0.1:${port}/status`).catch(() => false)); tries++)
    await sleep(200);
  const { sessionId } = await post("", { capabilities: { alwaysMatch: { timeouts: { script: 280_000 } } } });
  return {
    open: (url) => post(`/${sessionId}/url`, { url }),
    run: (expression) =>
      post(`/${sessionId}/execute/async`, { script: `(${expression}).then(arguments[0])`, args: [] }),
  };
}

const files = { "trap.vvvvvv": btoa(TRAPPED_LEVEL), "data.zip": Buffer.from(DATA_ZIP).toString("base64") };
const job = (steps: string) => `(async () => {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.offsetParent);
  const until = async (what, holds) => {
    for (let tries = 0; !holds(); tries++) {
      if (tries > 1200) throw new Error("no " + what + " in: " + document.body.innerText);
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  };
  const sees = (text) => until(text, () => !document.body.classList.contains("starting") && document.body.innerText.includes(text));
  const button = (name) => shown("button").find((button) => button.textContent === name && !button.disabled);
  const press = (name) => until(name, () => button(name)).then(() => button(name).click());
  const type = (field, text) => { field.value = text; field.dispatchEvent(new Event("input")) };
  const key = (type, code) => dispatchEvent(new KeyboardEvent(type, { code, key: code }));
  const inputs = document.querySelector('textarea[aria-label="Inputs"]');
  ${steps}
  return "done";
})().catch(String)`;

const FIRST_VISIT = job(`
  await sees("lives on 2.2, 2.3, 2.4");
  const colours = (canvas) => new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer));
  await until("picture", () => shown(".screens canvas").some((canvas) => colours(canvas).size > 4));
  await press("Practise");
  await sees("Your first key starts the run.");
  key("keydown", "ArrowRight");
  await sees("The press of flip never came.");
  key("keyup", "ArrowRight");
  await press("Close");
  type(inputs, "20R # mine");
  await sees("by spikes");
  type(shown('[aria-label="Solve"] input[type=text]')[1], "60,0,320,240");
  await press("Solve");
  await sees("optimal");
  await press("Share");
  await sees("#strat=");
  const link = document.querySelector('code[aria-label="Link"]').textContent;
  await press("Close");
  type(inputs, "7L");
  await sees("Frame 7 of 7");
  location.hash = link.split("#")[1];
  await until("linked strat", () => inputs.value === "20R # mine");
  await press("Check a level");
  const dataTransfer = new DataTransfer();
  for (const [name, bytes] of Object.entries(${JSON.stringify(files)})) {
    dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), (byte) => byte.charCodeAt(0))], name));
  }
  const picker = document.querySelector("input[type=file]");
  picker.files = dataTransfer.files;
  picker.dispatchEvent(new Event("change"));
  await sees("data.zip: the game's own graphics");
  await press("Playtest");
  await sees("Death loop in room");
  await press("Sheet");
  await sees("No cell is marked yet.");`);

const SECOND_VISIT = job(`
  await sees("My work");
  await press("My work");
  for (const text of ["20R # mine", "7L", "Cannot be won"]) await sees(text);`);

for (const start of [chromium, firefox, webKit]) {
  for (const place of ["from disk", "from v6hit studio"]) {
    test(`the main jobs run in ${start.name}, ${place}`, async (t) => {
      const [tab, address] = [await start(t), place === "from disk" ? STUDIO_ADDRESS : await serve(t)];
      for (const steps of [FIRST_VISIT, SECOND_VISIT]) {
        await tab.open("about:blank");
        await tab.open(address);
        assert.equal(await tab.run(steps), "done");
      }
    });
  }
}
