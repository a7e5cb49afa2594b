// Starts the page that `--html` writes, and keeps its address pointing at what is shown.

import { box, brand, button, copyButton, download, make } from "./dom.js";
import { ReportView } from "./report.js";
import { Scenery } from "./scenery.js";

/** @type {{report: import("./data").Report, atlas: import("./data").Atlas}} */
const { report, atlas } = JSON.parse(document.getElementById("data")?.textContent ?? "");
const view = new ReportView();
view.actions = ({ strat }) =>
  strat &&
  box(
    "chips",
    button("Download the strat", () => download(...strat)),
  );

/** @type {() => string} */
function address() {
  const { item, reel, room } = view.chosen;
  const place = room
    ? `room=${room}`
    : `item=${item + 1}${reel > 0 ? `&route=${reel + 1}` : ""}&frame=${view.player.frame}`;
  return `${location.href.split("#")[0]}#${place}${view.player.isZoomed ? "&zoom" : ""}`;
}

/** @type {() => void} */
function follow() {
  const link = new URLSearchParams(location.hash.slice(1));
  const room = atlas.rooms.find(({ at }) => String(at) === link.get("room"));
  view.player.isZoomed = link.has("zoom");
  view.chosen = { ...view.chosen, item: room ? -1 : view.chosen.item };
  if (room) view.showRoom(room.at);
  if (link.has("item")) view.showItem(Number(link.get("item")) - 1, Number(link.get("route") ?? 1) - 1);
  if (link.has("frame")) view.player.seek(Number(link.get("frame")) || 0);
}

document.title = `v6hit ${report.command}: ${report.title}`;
document.body.prepend(
  make(
    "header",
    {},
    brand(report.command),
    make("h1", {}, report.title),
    copyButton("Copy a link to this view", address),
  ),
  make("main", {}, view.element),
);
view.open(report, new Scenery(atlas));
follow();
addEventListener("hashchange", follow);

/** @type {ReturnType<typeof setTimeout> | undefined} */
let pendingAddress;
// Browsers refuse many changes of address in a row, as scrubbing would make.
view.onChoose = view.player.onMove = () => {
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(() => history.replaceState(null, "", address()), 150);
};
