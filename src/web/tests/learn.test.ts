// The studio teaches a strat.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  choose,
  DATA_ZIP,
  drop,
  hasValue,
  inputsOf,
  openTab,
  ours,
  pictureOf,
  press,
  reload,
  sees,
  visit,
} from "./support.ts";

test("a room, a way in and a way out give the safe way and the fast way, with cues, odds and versions", async (t) => {
  const page = await visit(t);
  for (const name of ["2.1", "2.3", "2.4"]) {
    await page.getByRole("checkbox", { name, exact: true }).uncheck();
    await page.locator("figcaption", { hasText: name }).waitFor({ state: "detached" });
  }
  await openTab(page, "Learn");
  await choose(page, "Come in", "From the level's start");
  await choose(page, "Go out", "By the right, to room 1,0");
  await press(page, "Find the ways");
  const cards = page.getByRole("tabpanel", { name: "Learn" }).locator(".card");
  await cards.first().waitFor({ timeout: 180_000 });
  for (const text of [
    /^The safe .*way on 2.0/,
    /fast.* way on .*2.2/,
    /% make it/,
    "It works on 2.2, and fails on 2.0.",
    /^flip.*: .*\(at least \d+ frames/,
  ])
    await sees(cards, text);
  assert.doesNotMatch(await page.locator("main").innerText(), /--[a-z]/);
  await reload(page);
  await openTab(page, "Learn");
  await choose(page, "Come in", "From the level's start");
  await choose(page, "Go out", "By the right, to room 1,0");
  await cards.first().getByRole("button", { name: "Watch" }).click();
  await hasValue(inputsOf(page), /R$/);
  await sees(page, "Pause");
});

test("practice names the press that was missed, counts attempts, restarts with one key and keeps its pace", async (t) => {
  const page = await visit(t);
  await press(page, "Practise");
  await sees(page, "Your first key starts the run.");
  await page.keyboard.down("ArrowRight");
  await sees(page, /You died on frame \d+, by spikes. The press of flip never came. It works from frame \d+ to \d+./);
  await page.keyboard.up("ArrowRight");
  await sees(page, "Made 0 of 1 attempt");
  for (const [speed, frames] of [
    ["100%", 2000 / 34],
    ["50%", 1000 / 34],
  ] as const) {
    await choose(page, "Speed", speed);
    await page.keyboard.press("r");
    await sees(page, "Frame 0. The route takes 52.");
    await page.keyboard.press("ArrowLeft");
    const now = () =>
      page.getByLabel("Frames played").evaluate((it) => [Number(/\d+/.exec(it.textContent ?? "")), performance.now()]);
    await sees(page, /Frame [1-9]/);
    const [first = 0, began = 0] = await now();
    await page.waitForTimeout(2000);
    const [last = 0, ended = 0] = await now();
    // This holds the clock to its rate, and leaves room for a slow machine.
    assert.ok(
      Math.abs(((last - first) * 2000) / (ended - began) / frames - 1) < 0.3,
      `${last - first} frames at ${speed}`,
    );
  }
});

test("a gamepad plays the route to its end, against the ghost", async (t) => {
  const page = await visit(t);
  await press(page, "Practise");
  await sees(page, "Your first key starts the run.");
  // The pad is read once a frame, so it can play exact inputs.
  const play = (flips: number[]) =>
    page.evaluate(`{ let frame = -1;
      navigator.getGamepads = () => (frame++, [{ axes: [frame > 0 ? 1 : 0], buttons: Array.from({ length: 16 }, (_, index) =>
        ({ pressed: index === 9 ? frame === 0 : index === 0 && ${JSON.stringify(flips)}.includes(frame) })) }]); 0 }`);
  await play([7, 19]);
  await sees(page, "You made it, in 52 frames: level with the ghost.");
  await play([7, 10]);
  await sees(page, "The press of flip on frame 10 was 9 frames early.");
  await sees(page, "Made 1 of 2 attempts");
});

test("the timeline shows windows as bands, and tricks by name", async (t) => {
  const page = await visit(t);
  await inputsOf(page).fill("6R 1RF 11R 1RF 3R");
  await sees(page, "Frame 22 of 22");
  const timeline = page.getByRole("application", { name: "Timeline" });
  const plain = await pictureOf(timeline);
  await page.getByRole("checkbox", { name: "Press windows" }).check();
  await sees(page, "The bands on the timeline");
  assert.notEqual(await pictureOf(timeline), plain);
  await page.evaluate(`window.written = new Set(); const write = CanvasRenderingContext2D.prototype.fillText;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) { written.add(text); write.call(this, text, ...rest) }; 0`);
  await inputsOf(page).fill("2R 3LR");
  await page.waitForFunction(() => Reflect.get(window, "written").has("left-right"));
});

test("a softlock is on the map, and the way into it plays", async (t) => {
  const page = await visit(t);
  await openTab(page, "Check a level");
  await drop(page, { "cell.zip": ours("tests/faults/cell-conveyor.zip"), "data.zip": DATA_ZIP });
  await press(page, "Playtest");
  await page
    .getByRole("option", { name: /Softlock in room/i })
    .first()
    .click();
  await sees(page, "Pause");
  await sees(page.locator(".legend"), "a problem");
  await sees(page, /^Difficulty on /);
  assert.equal(await page.getByRole("slider", { name: "Frame" }).getAttribute("min"), "0");
});
