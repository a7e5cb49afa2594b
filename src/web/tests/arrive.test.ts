import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { zipSync } from "fflate";
import { STUDIO } from "../paths.ts";
import {
  DATA_ZIP,
  drop,
  hasValue,
  inputsOf,
  LEVEL,
  openTab,
  ours,
  press,
  screens,
  sees,
  shell,
  sourceZip,
  visit,
} from "./support.ts";

test("the file is under 3 MB", () => assert.ok(statSync(STUDIO).size < 3e6));

test("an example is already playing, and one version dies where another lives", async (t) => {
  const page = await visit(t);
  await sees(page, "Frame 39 of 52");
  await sees(page, "Pause");
  assert.deepEqual(await page.locator(".screens figcaption").allInnerTexts(), [
    "2.0, 2.1\ndied on frame 39",
    "2.2, 2.3, 2.4\nsurvived",
  ]);
});

test("every example plays", async (t) => {
  const page = await visit(t);
  const level = page.getByRole("combobox", { name: "Level" });
  for (const title of await level.locator("option").allTextContents()) {
    await level.selectOption({ label: title });
    await sees(page.locator(".verdict"), title);
    assert.equal(await page.getByRole("alert").count(), 0, title);
  }
});

test("a level says what it is missing, and all is remembered after a reload", async (t) => {
  const page = await visit(t);
  await drop(page, { "enemies.vvvvvv": LEVEL });
  await sees(page, /enemies.vvvvvv: the level .* rooms/);
  await sees(page, "This level needs the game's own sprites");
  await drop(page, { "data.zip": DATA_ZIP });
  await sees(page, "data.zip: the game's own graphics");
  await inputsOf(page).fill("7L");
  await sees(page, "Frame 7 of 7");

  await page.reload();
  await hasValue(inputsOf(page), "7L");
  await sees(page, /Sheet on .*data.zip/);
  await openTab(page, "Files");
  assert.deepEqual(await page.locator(".intro .badge").allInnerTexts(), ["here", "missing", "here"]);
  await press(page, "Remove data.zip");
  await openTab(page, "Strat");
  await sees(page, "This level needs the game's own sprites");
});

test("a bad file gets the command line's message, and nothing else is lost", async (t) => {
  const page = await visit(t);
  await drop(page, { "a.vvvvvv": LEVEL, "data.zip": DATA_ZIP });
  await inputsOf(page).fill("4R");
  await drop(page, { "a.vvvvvv": LEVEL.subarray(0, 5000), "b.strat": "v6hit strat 1\nlevle a" });
  await sees(page, "b.strat");
  const expected = ["rooms a.vvvvvv", "diff b.strat"].map((command) =>
    shell(`v6hit ${command}`).stderr.trim().replace("error: ", ""),
  );
  assert.deepEqual(await page.locator(".notices .error").allTextContents(), expected);
  await inputsOf(page).pressSequentially(" 2");
  await sees(page, "Frame 6 of 6");
});

test("the source's ZIP, a save, a movie, a level zip and a sheet are each taken for what they are", async (t) => {
  const page = await visit(t);
  await drop(page, { "VVVVVV-master.zip": sourceZip() });
  await sees(page, "the game's source, with the main game's");
  await drop(page, { "qsave.vvv": ours("tests/fixtures/qsave.vvv") });
  const saved = JSON.parse(shell("v6hit diff VVVVVV-master.zip --from-save qsave.vvv --inputs 1 --format json").stdout);
  await sees(page, `Room ${saved.start}`);

  await drop(page, { "run.txt": "3,L\n2,R,F\n" });
  await hasValue(inputsOf(page), "3L 2RF");
  await drop(page, { inputs: "|Kff53|\n|Kff53|\n|K|\n" });
  await hasValue(inputsOf(page), "2R 1");

  await drop(page, {
    "own.zip": zipSync({ "own.vvvvvv": LEVEL, "graphics/sprites.png": ours("tests/conformance/sprites.png") }),
  });
  await sees(page, /Sheet on 2.3, 2.4: own.zip/);
  await drop(page, { "art.png": ours("spritesheets/sprites.png") });
  await press(page, "The sheet for normal play");
  await sees(page, "Sheet on 2.0, 2.1, 2.2, 2.3, 2.4: art.png");
  await screens(page).first().waitFor();
});

test("a strat that comes before its level waits for it", async (t) => {
  const page = await visit(t);
  await drop(page, { "a.strat": "v6hit strat 1\nlevel ../VVVVVV\nroom Doorstep\nat 100,177\ninputs 20R" });
  await sees(page, "This strat is for the main game");
  await drop(page, { "VVVVVV-master.zip": sourceZip() });
  await sees(page, "the player dies on 2.0, 2.1 and lives on 2.2, 2.3, 2.4");
  await hasValue(inputsOf(page), "20R");
});
