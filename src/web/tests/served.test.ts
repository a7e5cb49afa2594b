// `v6hit studio`. Its guards are tested in `tests/cli/studio.rs`.

import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  DATA_ZIP,
  desk,
  hasValue,
  inputsOf,
  isGone,
  openTab,
  ours,
  press,
  sees,
  serve,
  TRAPPED_LEVEL,
  visit,
} from "./support.ts";

test("it follows a level as the editor saves it, and checks it again", async (t) => {
  mkdirSync(join(desk, "levels/trap/graphics"), { recursive: true });
  writeFileSync(join(desk, "levels/trap/graphics/sprites.png"), ours("spritesheets/sprites.png"));
  const save = (level: string) => writeFileSync(join(desk, "levels/trap.vvvvvv"), level);
  save(TRAPPED_LEVEL);
  writeFileSync(join(desk, "data.zip"), DATA_ZIP);
  const page = await visit(t, await serve(t, ["levels/trap.vvvvvv", "data.zip"]));
  await sees(page, /Sheet on 2.3, 2.4: graphics.sprites.png/);
  await openTab(page, "Check a level");
  await press(page, "Audit the enemies");
  await sees(page, "There are no enemies.");
  save(TRAPPED_LEVEL.slice(0, 900));
  await sees(page, "The last good copy is in use.");
  save(TRAPPED_LEVEL.replace("</edEntities>", '<edentity x="30" y="20" t="1" p1="2"/></edEntities>'));
  await sees(page, /^1 enemy/);
  for (const gone of ["The last good copy", "Out of date"]) await isGone(page, gone);
});

test("a strat brings its level, and work outlasts the server and its port", async (t) => {
  const store = mkdtempSync(join(desk, "store-"));
  mkdirSync(join(desk, "strats"));
  writeFileSync(join(desk, "own.vvvvvv"), TRAPPED_LEVEL);
  writeFileSync(join(desk, "data.zip"), DATA_ZIP);
  writeFileSync(
    join(desk, "strats/a.strat"),
    "v6hit strat 2\nlevel ../own.vvvvvv\nsprites ../data.zip\ninputs 9R # go",
  );
  const page = await visit(t, await serve(t, ["strats/a.strat"], store));
  await hasValue(inputsOf(page), "9R # go");
  await inputsOf(page).fill("9R 3");
  await sees(page, "Frame 12 of 12");
  await hasValue(inputsOf(await visit(t, await serve(t, [], store))), "9R 3");
});
