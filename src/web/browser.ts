import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

/** The first of these programs that is installed. */
export function onPath(...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
  if (!found) throw new Error(`Install ${names[0]}.`);
  return found;
}

export const launch = (): Promise<Browser> =>
  chromium.launch({ executablePath: onPath("chromium", "google-chrome"), args: ["--disable-gpu"] });
