// @ts-check
// Users' text reaches the page only through textContent and title, so it is never read as markup.
"use strict";

/** @typedef {[x: number, y: number]} RoomPos */
/** @typedef {{at: RoomPos, label: string, image: string}} Room */
/** @typedef {[part: number, x: number, y: number, w: number, h: number, spriteX?: number, spriteY?: number, cell?: number]} Shape */
/** @typedef {[room: RoomPos, shapes: Shape[]]} Shot */
/** @typedef {{label: string, ending: string, masks: number, shots: Shot[]}} Film */
/** @typedef {{title: string, room: RoomPos | null, urgent: boolean, rows: string[][], reel: number | null, frame: number, still: string | null}} Item */
/** @typedef {{films: Film[], keys: string[]}} Reel */
/** @typedef {{title: string, summary: string[], warnings: string[], notes: string[], parts: [colour: string, label: string][],
 *   ghost: string, rooms: Room[], masks: Record<number, [solid: number[], drawn: number[]]>[], reels: Reel[], items: Item[]}} Page */

const FRAME_MILLISECONDS = 34;
const SCALE = 3;

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Page} */
const page = JSON.parse(byId("data").textContent ?? "");
const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));

/** @type {<K extends keyof HTMLElementTagNameMap>(parent: HTMLElement, tag: K, text?: string) => HTMLElementTagNameMap[K]} */
const add = (parent, tag, text = "") => {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
};

/** @type {Map<string, {room: Room, image: HTMLImageElement, button: HTMLButtonElement}>} */
const rooms = new Map();
/** @type {HTMLButtonElement[]} */
const itemButtons = [];
/** @type {{reel: Reel, screens: {canvas: HTMLCanvasElement, status: HTMLElement}[]} | null} */
let showing = null;
/** @type {number | undefined} */
let timer;

/** @type {(context: CanvasRenderingContext2D, film: Film, shape: Shape) => void} */
function drawShape(context, film, [part, x, y, w, h, spriteX = 0, spriteY = 0, cell]) {
  const colour = page.parts[part][0];
  context.fillStyle = context.strokeStyle = colour;
  if (cell === undefined) {
    context.globalAlpha = 0.45;
    context.fillRect(x, y, w, h);
  } else {
    const [solid, drawn] = page.masks[film.masks][cell];
    for (let pixel = 0; pixel < 1024; pixel++) {
      const [column, row] = [pixel & 31, pixel >> 5];
      const [isSolid, isDrawn] = [solid, drawn].map((rows) => (rows[row] >>> column) & 1);
      if (!isSolid && !isDrawn) continue;
      context.globalAlpha = isDrawn ? 1 : 0.5;
      context.fillStyle = isSolid ? colour : page.ghost;
      context.fillRect(spriteX + column, spriteY + row, 1, 1);
    }
  }
  context.globalAlpha = 0.7;
  context.lineWidth = 1 / SCALE;
  context.strokeRect(x, y, w, h);
  context.globalAlpha = 1;
}

/** @type {() => void} */
function draw() {
  if (!showing) return;
  const { reel, screens } = showing;
  const frame = scrubber.valueAsNumber;
  const keys = reel.keys[frame - 1];
  byId("frame").textContent = `Frame ${frame} of ${scrubber.max}` + (keys === undefined ? "" : `: ${keys || "no key"}`);
  reel.films.forEach((film, index) => {
    const context = /** @type {CanvasRenderingContext2D} */ (screens[index].canvas.getContext("2d"));
    const [position, shapes] = film.shots[Math.min(frame, film.shots.length - 1)];
    const known = rooms.get(String(position));
    context.setTransform(SCALE, 0, 0, SCALE, 0, 0);
    context.imageSmoothingEnabled = false;
    context.fillStyle = "#000";
    context.fillRect(0, 0, 320, 240);
    if (known) context.drawImage(known.image, 0, 0);
    for (const shape of shapes) drawShape(context, film, shape);
    const ending = film.ending && frame >= film.shots.length - 1 ? `; ${film.ending}` : "";
    screens[index].status.textContent = ` room ${position}${ending}`;
  });
}

/** @type {(isPlaying: boolean) => void} */
function play(isPlaying) {
  clearInterval(timer);
  const advance = () => {
    scrubber.valueAsNumber = (scrubber.valueAsNumber + 1) % (Number(scrubber.max) + 1);
    draw();
  };
  timer = isPlaying ? setInterval(advance, FRAME_MILLISECONDS) : undefined;
  byId("play").textContent = isPlaying ? "Pause" : "Play";
}

/** @type {(item: Item) => void} */
function show(item) {
  play(false);
  const reel = item.reel === null ? { films: [{ label: "", ending: "", masks: 0, shots: item.room ? [/** @type {Shot} */ ([item.room, []])] : [] }], keys: [] } : page.reels[item.reel];
  reel.films = reel.films.filter((film) => film.shots.length > 0);
  itemButtons.forEach((button, index) => button.setAttribute("aria-current", String(page.items[index] === item)));
  rooms.forEach(({ button }, position) => button.setAttribute("aria-current", String(position === String(item.room))));
  byId("heading").textContent = item.title;
  byId("screens").replaceChildren();
  const screens = reel.films.map((film) => {
    const figure = add(byId("screens"), "figure");
    const status = add(add(figure, "figcaption", film.label), "span");
    const canvas = add(figure, "canvas");
    [canvas.width, canvas.height] = [320 * SCALE, 240 * SCALE];
    return { canvas, status };
  });
  showing = { reel, screens };
  scrubber.max = String(Math.max(0, ...reel.films.map((film) => film.shots.length - 1)));
  scrubber.valueAsNumber = item.frame;
  byId("controls").hidden = scrubber.max === "0";

  byId("legend").replaceChildren();
  const used = new Set(reel.films.flatMap((film) => film.shots.flatMap(([, shapes]) => shapes.map(([part]) => part))));
  // The entries after the last part are for tiles and for pixels that are not solid.
  for (const [colour, label] of page.parts.filter((_, part) => used.has(part) || part >= page.parts.length - 2)) {
    const entry = add(byId("legend"), "span");
    add(entry, "i").style.background = colour;
    entry.append(label);
  }
  byId("rows").replaceChildren();
  for (const cells of item.rows) {
    const row = add(byId("rows"), "tr");
    for (const text of cells) add(row, "td", text);
  }
  const still = /** @type {HTMLImageElement} */ (byId("still"));
  still.hidden = !item.still;
  if (item.still) still.src = item.still;
  draw();
}

/** Clicking a room again steps through its entries. @type {(room: Room) => void} */
function showRoom(room) {
  const here = page.items.filter((item) => String(item.room) === String(room.at));
  const current = here.findIndex((item) => itemButtons[page.items.indexOf(item)].getAttribute("aria-current") === "true");
  const nothing = { title: `Room ${room.label}`, room: room.at, urgent: false, rows: [["Nothing to report here."]], reel: null, frame: 0, still: null };
  show(here[(current + 1) % here.length] ?? nothing);
}

/** @type {(group: Room[]) => void} */
function addMap(group) {
  const [columns, rows] = [0, 1].map((axis) => [...new Set(group.map((room) => room.at[axis]))].sort((a, b) => a - b));
  const map = add(byId("maps"), "div");
  map.className = "map";
  map.style.gridTemplateColumns = `repeat(${columns.length}, minmax(0, 130px))`;
  for (const room of group) {
    const button = add(map, "button");
    const here = page.items.filter((item) => String(item.room) === String(room.at));
    button.title = room.label;
    button.classList.toggle("marked", here.length > 0);
    button.classList.toggle("urgent", here.some((item) => item.urgent));
    button.style.gridArea = `${rows.indexOf(room.at[1]) + 1} / ${columns.indexOf(room.at[0]) + 1}`;
    button.style.backgroundImage = `url(${room.image})`;
    button.onclick = () => showRoom(room);
    const image = new Image();
    image.onload = draw;
    image.src = room.image;
    rooms.set(String(room.at), { room, image, button });
  }
}

document.title = byId("title").textContent = page.title;
for (const line of page.summary) add(byId("summary"), "p", line);
for (const line of page.warnings) add(byId("summary"), "p", `Warning: ${line}`).className = "warning";
for (const line of page.notes) add(byId("notes"), "p", line);
// The Final Level lies far from the main map, and gets a map of its own.
for (const isFar of [false, true]) {
  const group = page.rooms.filter((room) => Math.max(...room.at) >= 30 === isFar);
  if (group.length > 0) addMap(group);
}
for (const item of page.items) {
  const button = add(byId("items"), "button", item.title);
  button.classList.toggle("urgent", item.urgent);
  button.onclick = () => show(item);
  itemButtons.push(button);
}
byId("play").onclick = () => play(timer === undefined);
scrubber.oninput = () => {
  play(false);
  draw();
};
if (page.items.length > 0) show(page.items[0]);
else if (page.rooms.length > 0) showRoom(page.rooms[0]);
