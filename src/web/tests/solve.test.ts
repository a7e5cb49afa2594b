import assert from "node:assert/strict";
import { test } from "node:test";
import { clickRoom, drop, inputsOf, ours, press, sees, shell, visit } from "./support.ts";

test("a clicked goal is solved as the command line solves it, and the route can be watched", async (t) => {
  const page = await visit(t, undefined, { permissions: ["clipboard-read", "clipboard-write"] });
  await press(page, "Click a goal");
  await clickRoom(page, 300, 188);
  const cards = page.getByRole("region", { name: "Solve" }).locator(".card");
  await sees(cards, "2.2, 2.3, 2.4");

  await page.getByText("Options").click();
  await press(page, "Copy the command that solves this");
  await sees(page, "Copied");
  const { results } = JSON.parse(
    shell(`${await page.evaluate(() => navigator.clipboard.readText())} --format json`).stdout,
  );
  const [early, late] = [results[0], results[4]];
  assert.ok(early.frames > late.frames);
  const answers = await cards.locator(".badge, .hint").allInnerTexts();
  assert.deepEqual(
    answers.map((answer) => answer.split(",")[0]),
    ["optimal", `${early.frames} frames`, "optimal", `${late.frames} frames`],
  );

  await cards.last().getByRole("button").click();
  await sees(page, `Frame ${late.frames} of ${late.frames}`);
  await sees(page, "lives on 2.2, 2.3, 2.4");
});

test("a search shows its route and its bound as it goes, leaves the page alive, and can be cancelled", async (t) => {
  const page = await visit(t);
  await drop(page, {
    "platforms.vvvvvv": ours("tests/conformance/platforms.vvvvvv"),
    "sprites.png": ours("tests/conformance/sprites.png"),
  });
  await page.getByRole("textbox", { name: "Room" }).fill("2,2");
  await page.getByRole("textbox", { name: "Place" }).fill("100,100,100,100");
  await page.getByText("Options").click();
  await page.getByRole("checkbox", { name: "Allow deaths" }).check();
  await press(page, "Solve");
  await sees(page, /\d+ frames so far; at least \d+ are needed/);
  await inputsOf(page).fill("3L");
  await sees(page, "Frame 3 of 3");
  await press(page, "Cancel");
  await sees(page, "Stopped.");
  assert.equal(await page.locator(".badge", { hasText: "searching" }).count(), 0);
  await press(page, "Watch this route");
  await sees(page, "Room 2,2");
});

test("a goal that cannot be read is named", async (t) => {
  const page = await visit(t);
  await page.getByRole("textbox", { name: "Place" }).fill("1,2");
  await press(page, "Solve");
  await sees(page, /^the place: /);
});
