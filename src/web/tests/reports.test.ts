// The pages that `--html` writes.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  DATA_ZIP,
  desk,
  download,
  eventually,
  LEVEL,
  pictureOf,
  press,
  screens,
  sees,
  shell,
  TRAPPED_LEVEL,
  visit,
} from "./support.ts";

function report(t: TestContext, command: string, place = "", width = 1440) {
  assert.match(shell(`v6hit ${command} --html report.html`).stderr, /Wrote report.html/);
  return visit(t, pathToFileURL(join(desk, "report.html")).href + place, { viewport: { width, height: 700 } });
}

test("a diff opens on the pixel to blame, and its address follows the frame", async (t) => {
  const page = await report(t, "diff example:hidden-halo");
  await sees(page, "Frame 39 of 52: R");
  await sees(page, "exactly the visible pixels kill");
  await page.getByRole("slider", { name: "Frame" }).fill("7");
  await page.getByRole("checkbox", { name: "Zoom" }).check();
  await page.waitForURL(/#item=1&frame=7&zoom$/);
  const linked = await visit(t, page.url());
  await sees(linked, "Frame 7 of 52: RF");
  await eventually(async () =>
    assert.equal(await pictureOf(screens(linked).first()), await pictureOf(screens(page).first())),
  );
});

test("any frame of a long run is where the command line has it", async (t) => {
  const run = `example:hidden-halo --on 2.4 --keep-going --inputs "${"9R 4L 1F ".repeat(30)}"`;
  const rows = shell(`v6hit run ${run} --format csv`).stdout.split("\n");
  const page = await report(t, `diff ${run}`);
  for (const frame of [420, 127, 128, 129, 300]) {
    await page.getByRole("slider", { name: "Frame" }).fill(String(frame));
    await sees(page, `Frame ${frame} of`);
    assert.match(
      await page.locator(".place").innerText(),
      new RegExp(`player at ${rows[frame]?.split(",").slice(3, 5)}$`),
    );
  }
});

test("an audit's map is one stop for the Tab key, and names stay text", async (t) => {
  const name = "</script><img src=x onerror=alert(1)>";
  writeFileSync(
    join(desk, "a.vvvvvv"),
    LEVEL.toString().replace(/<Title>[^<]*/, `<Title>${name.replaceAll("<", "&lt;")}`),
  );
  writeFileSync(join(desk, "data.zip"), DATA_ZIP);
  const page = await report(t, "audit a.vvvvvv --sprites data.zip", "#room=1,0");
  await sees(page.getByRole("heading"), /^Room 1,0/);
  await page.getByRole("application", { name: "Map" }).press("ArrowLeft");
  await sees(page.getByRole("heading"), /^Room 0,0/);
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), name);
  assert.equal(await page.locator("img").count(), 0);
  assert.ok((await page.locator("button, input, a, [tabindex]").count()) < 20);
});

test("a survey shows each version's route, and says which rooms it left out", async (t) => {
  writeFileSync(join(desk, "a.vvvvvv"), LEVEL);
  const partial = await report(
    t,
    "survey a.vvvvvv --sprites example:spritesheets --room 0,0 --max-frames 5",
    "#room=1,0",
  );
  await sees(partial, "This room was not surveyed.");

  const page = await report(t, "survey example:hidden-halo --on 2.0,2.2");
  await sees(page, /^died on frame/);
  await page.getByRole("button", { name: "The route for 2.0" }).click();
  await page.getByText(/^died on frame/).waitFor({ state: "detached" });
  await sees(page, /v6hit diff .* --velocity/);
  const titles = await page.getByRole("listbox", { name: "Findings" }).getByRole("option").allInnerTexts();
  assert.equal(new Set(titles).size, titles.length);
});

test("a playtest's page plays a finding, and gives its strat", async (t) => {
  writeFileSync(join(desk, "trap.vvvvvv"), TRAPPED_LEVEL);
  const page = await report(t, "playtest trap.vvvvvv --sprites example:spritesheets");
  await page.getByRole("option", { name: "Death loop" }).click();
  await sees(page, "Pause");
  assert.match(shell(`v6hit diff ${await download(page, "Download the strat")}`).stdout, /a death loop/);
});

test("Back and Forward change the view, and a link keeps ghosts, hitboxes and the frame being played", async (t) => {
  const page = await report(t, "diff example:hidden-halo");
  const first = await page.locator(".main h2").innerText();
  await page.getByRole("option", { name: "starts in room" }).click();
  await sees(page, "Frame 0 of 52");
  await page.goBack();
  await sees(page.locator(".main h2"), first);
  await sees(page, "Frame 39 of 52");
  await page.goForward();
  await sees(page, "Frame 0 of 52");
  await page.getByRole("checkbox", { name: "Ghosts" }).check();
  await page.getByRole("checkbox", { name: "Hitboxes" }).uncheck();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await press(page, "Play");
  await sees(page, "Frame 39 of 52");
  await press(page, "Copy a link to this view");
  await sees(page, "Copied");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(link, /^report.html#item=\d&frame=(39|4\d)&ghosts&art&play$/);
  const linked = await visit(t, `${pathToFileURL(desk).href}/${link.replace("&play", "")}`);
  await sees(linked.locator(".screens"), "Every version");
  await sees(linked, /Frame (39|4\d) of 52/);
  assert.equal(await linked.getByRole("checkbox", { name: "Hitboxes" }).isChecked(), false);
});

test("a long win is whole, any frame of it can be picked, the map follows it, and notes do not bury it", async (t) => {
  const scripts = Array.from({ length: 45 }, (_, index) => `unused${index}:|say(1)|Hello|`).join("");
  const crewmate = `<edentity x="70" y="22" t="15" p1="1"/></edEntities><script>${scripts}</script>`;
  writeFileSync(
    join(desk, "long.vvvvvv"),
    TRAPPED_LEVEL.replace(/<edentity x="12".*/, "").replace("</edEntities>", crewmate),
  );
  const level = "long.vvvvvv --sprites example:spritesheets --on 2.4";
  const { inputs } = JSON.parse(shell(`v6hit playtest ${level} --record --format json`).stdout).results[0];
  // A record's route is the win unless a shorter one is found, and there is no time to find one.
  const record = readFileSync(join(desk, "long.playtest"), "utf8");
  writeFileSync(join(desk, "long.playtest"), record.replace(/^(route \S+ )/m, "$112000 "));
  const page = await report(t, `playtest ${level} --time-limit 0`);
  const items = await page.getByRole("listbox", { name: "Findings" }).getByRole("option").allInnerTexts();
  assert.match(items[0] ?? "", /^A win on 2.4/, inputs);
  assert.deepEqual(items.slice(1), ["45 unused scripts"]);
  const [slider, marks] = [page.getByRole("slider", { name: "Frame" }), page.locator(".grid canvas").last()];
  assert.equal(await slider.getAttribute("min"), "0");
  const pictures = [];
  for (const [frame, room] of [
    ["3", "0,0"],
    [(await slider.getAttribute("max")) ?? "", "1,0"],
  ] as const) {
    await page.getByRole("spinbutton", { name: "Go to frame" }).fill(frame);
    await page.keyboard.press("Enter");
    await sees(page, `Frame ${frame} of`);
    await sees(page.locator(".place"), `Room ${room}`);
    pictures.push(await pictureOf(marks));
  }
  assert.notEqual(pictures[0], pictures[1]);
});

test("a finding opens in its own room, and its strat runs in anybody's folder", async (t) => {
  mkdirSync(join(desk, "mine/levels"), { recursive: true });
  const moved = TRAPPED_LEVEL.replace('x="12"', 'x="52"').replace('x="11"', 'x="51"');
  writeFileSync(join(desk, "mine/levels/trap.vvvvvv"), withSpike(moved, 49));
  const page = await report(t, "playtest mine/levels/trap.vvvvvv --sprites example:spritesheets");
  await page.getByRole("option", { name: "Death loop" }).click();
  await press(page, "Pause");
  await sees(page.locator(".place"), "Room 1,0");
  const strat = await download(page, "Download the strat");
  renameSync(join(desk, "mine/levels/trap.vvvvvv"), join(desk, "trap.vvvvvv"));
  assert.match(shell(`v6hit diff ${strat}`).stdout, /a death loop/);
});

test("an audit zooms to the enemy, on a frame on which the versions differ, and its one command works", async (t) => {
  shell("v6hit examples --copy-to copies");
  const page = await report(t, "audit copies/rooms/hidden-halo.room --on 2.0,2.2");
  await page.getByRole("checkbox", { name: "Zoom" }).check();
  await eventually(async () =>
    assert.notEqual(await pictureOf(screens(page).first()), await pictureOf(screens(page).last())),
  );
  const commands = await page.locator("code").allInnerTexts();
  assert.doesNotMatch(await page.locator("main").innerText(), /sheet bake/);
  assert.match(shell(commands[0] ?? "").stderr, /every enemy is the same on every version/);
});

test("on a phone, a tap in the list brings the picture into view, and nothing scrolls sideways", async (t) => {
  const page = await report(t, "diff example:hidden-halo", "", 320);
  await page.getByRole("option").last().click();
  const { y } = (await screens(page).first().boundingBox()) ?? assert.fail();
  assert.ok(y >= 0 && y < 500, String(y));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

/** The level with its one spike in another column. */
function withSpike(level: string, column: number): string {
  const tiles = Array.from({ length: 80 * 30 }, (_, index) =>
    index >= 80 * 25 ? 80 : index === 23 * 80 + column ? 8 : 0,
  );
  return level.replace(/<contents>[^<]*/, `<contents>${tiles},`);
}
