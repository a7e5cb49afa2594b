// Random actions in two tabs lose no strat, and leave no result on screen that is for other inputs.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { drop, inputsOf, openIn, openTab, press, reload, STUDIO_ADDRESS, serve, shell, visit } from "./support.ts";

const ACTIONS = Number(process.env.ACTIONS ?? 60);

/** Park and Miller's generator. */
function seeded(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (state * 48271) % 0x7fffffff;
    return state % below;
  };
}

/** Holds every result that is shown as current to the command line, for the settings and the inputs on screen. */
async function check(page: Page): Promise<number> {
  await page.locator('.details .result:not([data-state="checking"])').waitFor({ state: "attached" });
  const { setup, inputs, verdict, solved } = await page.evaluate<Record<string, string>>(`({
    setup: document.querySelector('[aria-label="Every setting"]').value,
    inputs: document.querySelector('textarea[aria-label="Inputs"]').value,
    verdict: document.querySelector('.details [data-state="current"] > .facts')?.textContent,
    solved: document.querySelector('[aria-label="Solve"] [data-state="current"] .card:last-child:has(.optimal)')?.textContent,
  })`);
  const ask = (command: string, lines: string) =>
    JSON.parse(shell(`printf %s '${lines}' > now.strat; v6hit ${command} --format json`).stdout || "{}").results;
  if (verdict) {
    const results = ask("diff now.strat", `${setup}inputs ${inputs}`);
    assert.ok(results, `a verdict is shown for ${inputs}`);
    for (const { outcome, frame } of results)
      assert.ok(verdict.includes(`${outcome} on frame ${frame}:`), `${inputs}: ${verdict}`);
  }
  if (solved) {
    const [{ frames }] = ask("solve now.strat --on 2.4 --to-rect 60,0,320,240", setup ?? "");
    assert.match(solved, new RegExp(`optimal${frames} frames?`), setup);
  }
  return Number(Boolean(verdict)) + Number(Boolean(solved));
}

for (const [seed, place] of [
  [20_260_101, "from disk"],
  [77, "from v6hit studio"],
] as const) {
  test(`two tabs ${place} lose nothing that was typed, and show no result for other inputs`, async (t) => {
    const address = place === "from disk" ? STUDIO_ADDRESS : await serve(t);
    const first = await visit(t, address);
    const [tabs, random, typed] = [[first, await openIn(first.context(), address)], seeded(seed), new Set<string>()];
    const fresh = () => {
      const inputs = `${1 + random(9)}R 1RF ${100 + typed.size}R`;
      typed.add(inputs);
      return inputs;
    };
    const actions: ((page: Page) => Promise<unknown>)[] = [
      (page) => inputsOf(page).fill(fresh()),
      (page) =>
        inputsOf(page)
          .fill(fresh())
          .then(() => reload(page)),
      (page) => inputsOf(page).fill("5R 3J"),
      (page) => drop(page, { "run.strat": `v6hit strat 1\nlevel example:hidden-halo.room\ninputs ${fresh()}` }),
      (page) => page.keyboard.press(random(3) ? "Control+z" : "Control+y"),
      async (page) => {
        const strats = page.getByRole("combobox", { name: "My strats" });
        await strats.selectOption({ index: random(await strats.getByRole("option").count()) });
      },
      (page) =>
        page
          .getByRole("spinbutton", { name: "x", exact: true })
          .fill(String(8 + random(30)))
          .then(() => page.keyboard.press("Tab")),
      (page) => page.getByRole("checkbox", { name: "2.1", exact: true }).click(),
      (page) => page.getByRole("application", { name: "Timeline" }).click({ position: { x: 60 + random(200), y: 68 } }),
      async (page) => {
        await page.getByRole("textbox", { name: "Place" }).fill("60,0,320,240");
        await press(page, "Solve");
        await page.locator('[aria-label="Solve"] .badge.optimal').first().waitFor();
        await page.getByRole("button", { name: "Solve", exact: true }).waitFor();
      },
      reload,
    ];
    let checked = 0;
    for (let step = 0; step < ACTIONS; step++) {
      const page = tabs[random(2)] ?? first;
      await page.bringToFront();
      await actions[random(actions.length)]?.(page);
      checked += await check(page);
    }
    assert.ok(checked > ACTIONS / 2 && typed.size > ACTIONS / 8);

    await reload(first);
    await openTab(first, "My work");
    for (const history of await first.getByText("History, last changed").all()) await history.click();
    for (const inputs of typed) await first.locator(".steps code").getByText(inputs, { exact: true }).first().waitFor();
  });
}
