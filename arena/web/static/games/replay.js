// Steps through a game's frames, which are all there if it is over, and keep arriving if it is not.

import { CLOCK_QUIET_MS } from "./clock.js";
import { byId, say } from "../dom.js";
import { MoveList } from "./move-list.js";
import { Seats } from "./seats.js";
import { spectate } from "./spectate.js";

const AUTOPLAY_MS = 150;
const page = byId("game");
const { Viewer } = await import(page.dataset.board);
const viewer = new Viewer(byId("board"));
const seats = new Seats();
const moves = new MoveList(byId("moves"), seats.names, goTo);
const viewButtons = [...byId("views").children];
const isLive = "live" in page.dataset;

let frames = [];
// The frames, and then the closing step of a game that is over.
let steps = [];
let step = 0;
let view = null;
let near = 0;
let autoplay = null;

function show() {
  if (!frames.length) return;
  const frame = steps[step];
  const drawn = Math.min(step, frames.length - 1);
  viewer.show({ frames, step: drawn, view, near });
  moves.mark(step);
  page.dataset.step = step;
  say(byId("caption"), frame.caption || "The start. Step with the arrow keys.");
  seats.arrange(near, frames[drawn].picture.drawing);
  if (isLive) seats.showPoints(frame.points);
  else seats.setClocks(frame.clocks);
  for (const [index, button] of viewButtons.entries()) button.ariaPressed = index === (view ?? -1) + 1;
}

function fragment() {
  return `#${new URLSearchParams({ step, ...(view !== null && { view: viewButtons[view + 1].value }) })}`;
}

// Safari refuses more than a hundred changes of address in a few seconds, which a held key would make.
let addressTimer;
function goTo(wanted, keepsPlaying = false) {
  if (!keepsPlaying) setAutoplay(false);
  step = Math.max(0, Math.min(wanted, steps.length - 1));
  show();
  clearTimeout(addressTimer);
  const address = isLive && step === frames.length - 1 ? location.pathname : fragment();
  addressTimer = setTimeout(() => history.replaceState(null, "", address), 120);
}

function setAutoplay(isOn) {
  clearInterval(autoplay);
  autoplay = isOn ? setInterval(() => goTo(step + 1, step + 2 < steps.length), AUTOPLAY_MS) : null;
  byId("autoplay")?.setAttribute("aria-pressed", isOn);
}

function chooseView(index) {
  if (!viewer.hasViews) return;
  view = index > 0 ? index - 1 : null;
  near = view ?? near;
}

function readAddress() {
  clearTimeout(addressTimer);
  const fields = new URLSearchParams(location.hash.slice(1));
  const wanted = fields.get("step") ?? (isLive ? "last" : "0");
  chooseView(viewButtons.findIndex((button) => button.value === fields.get("view")));
  step = Math.max(0, Math.min(wanted === "last" ? Infinity : parseInt(wanted) || 0, steps.length - 1));
  show();
}

byId("first").onclick = () => goTo(0);
byId("previous").onclick = () => goTo(step - 1);
byId("next").onclick = () => goTo(step + 1);
byId("last").onclick = () => goTo(Infinity);
byId("flip")?.addEventListener("click", () => {
  near = 1 - near;
  show();
});
byId("autoplay")?.addEventListener("click", () => {
  const isOn = autoplay === null;
  if (step === steps.length - 1) goTo(0);
  setAutoplay(isOn);
});
for (const [index, button] of viewButtons.entries()) {
  button.onclick = () => {
    chooseView(index);
    goTo(step);
  };
}
byId("views").hidden = !viewer.hasViews;
addEventListener("hashchange", readAddress);
addEventListener("keydown", (event) => {
  const nextView = viewButtons[((view ?? -1) + 2) % viewButtons.length];
  const button = /^v$/i.test(event.key) ? nextView : page.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`);
  if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  button.click();
});

function receive(first, arrived, closing) {
  const [isFirstNews, wasAtEnd] = [!frames.length, step === frames.length - 1];
  frames = [...frames.slice(0, first), ...arrived];
  steps = closing ? [...frames, closing] : frames;
  moves.extend(frames, closing);
  if (isFirstNews) return readAddress();
  if (wasAtEnd) step = frames.length - 1;
  show();
}

if (isLive) {
  spectate(
    (news) => {
      receive(news.first, news.frames);
      seats.setClocks(news.clocks, news.running, news.delay_left);
      seats.showOut(news.out);
    },
    { onPause: () => seats.pauseClocks(), quietMs: CLOCK_QUIET_MS },
  );
} else {
  // Browsers keep the clipboard from pages served over plain HTTP; the address bar has the same link.
  byId("copy").hidden = !navigator.clipboard;
  byId("copy").onclick = async () => {
    await navigator.clipboard.writeText(location.origin + location.pathname + fragment());
    say(byId("caption"), "The link is copied.");
  };
  const response = await fetch(`${location.pathname}/frames`).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (reply) receive(0, reply.frames, reply.closing);
  else if (response?.status === 409) say(byId("caption"), "The rules no longer give the game that was played, so it cannot be replayed.");
  else say(byId("caption"), "The moves could not be loaded. Reload the page to try again.");
}
