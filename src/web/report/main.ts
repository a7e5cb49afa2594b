// Starts the page that `--html` writes, and keeps its address pointing at what is shown.

import { box, brand, button, copyButton, download, hint, make, publicAddress } from "../common/dom.ts";
import { ReportView } from "../common/report.ts";
import { Scenery } from "../common/scenery.ts";
import type { Atlas, Report } from "../types.ts";

const { report, atlas }: { report: Report; atlas: Atlas } = JSON.parse(
  document.getElementById("data")?.textContent ?? "",
);
const view = new ReportView();
const { player } = view;
view.actions = ({ strat }) =>
  strat &&
  box(
    "chips",
    button("Download the strat", () => download(...strat)),
    hint("Save it beside the level."),
  );

/** The part of the address after the `#`. */
function place(): string {
  const { item, recording, room } = view.chosen;
  const shown = room
    ? [`room=${room}`]
    : [`item=${item + 1}`, recording > 0 && `route=${recording + 1}`, `frame=${player.frame}`];
  const { zoom, ghosts, hitboxes } = player.switches;
  const switches = [
    zoom?.checked && "zoom",
    ghosts?.checked && "ghosts",
    !hitboxes?.checked && "art",
    player.isPlaying && "play",
  ];
  return `#${[...shown, ...switches].filter(Boolean).join("&")}`;
}

let isFollowing = false;

function follow(): void {
  const link = new URLSearchParams(location.hash.slice(1));
  const room = atlas.rooms.find(({ at }) => String(at) === link.get("room"));
  isFollowing = true;
  for (const [name, input] of Object.entries(player.switches))
    input.checked = name === "hitboxes" ? !link.has("art") : link.has(name);
  view.chosen = { ...view.chosen, item: -1 };
  if (room) view.showRoom(room.at);
  else view.showItem(Number(link.get("item") ?? 1) - 1, Number(link.get("route") ?? 1) - 1);
  if (link.has("frame")) player.seek(Number(link.get("frame")) || 0);
  if (link.has("play")) player.play(true);
  isFollowing = false;
}

document.title = `v6hit ${report.command}: ${report.title}`;
document.body.prepend(
  make(
    "header",
    {},
    brand(report.command),
    make("h1", {}, report.title),
    copyButton("Copy a link to this view", () => publicAddress() + place()),
  ),
  make("main", {}, view.element),
);
view.open(report, new Scenery(atlas));
follow();
addEventListener("hashchange", follow);

let pendingAddress: ReturnType<typeof setTimeout> | undefined;
// Browsers refuse many changes of address in a row, as scrubbing would make.
player.onMove = () => {
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(() => history.replaceState(null, "", place()), 150);
};
view.onChoose = () => {
  if (!isFollowing) history.pushState(null, "", place());
};
