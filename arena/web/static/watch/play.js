// The human's end of the play socket: asks for games, answers offers, and chooses what the page shows.

import { byId, say } from "./dom.js";
import { Line } from "./line.js";
import { api, ask, describeStanding, listOpponents, onceIntroduced } from "./lobby.js";
import { memory } from "./memory.js";
import { Sitting } from "./sitting.js";

const OPPONENTS_EVERY_MS = 4000;
const { league, account, games } = byId("play").dataset;
const tab = memory("sessionStorage", `arena play ${league} ${account}`);

// Naming a game in `hello` takes it from any other connection, such as this tab's own before a reload.
const claimed = new Set([...JSON.parse(games), ...(tab.read()?.games ?? [])]);
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
let isSeeking = isReload && Boolean(tab.read()?.isSeeking);
let hasAnotherGame = false;
let since = null;
let status = null;
let statusBefore = null;
let offer = null;
let sitting = null;
let shutOut = null;

const isPlaying = () => sitting !== null && !sitting.ending;

function show() {
  const screen = shutOut ?? (sitting ? "game" : since === null ? null : "lobby");
  for (const id of ["elsewhere", "signed-out", "game", "lobby"]) byId(id).hidden = id !== screen;
  byId("offer").hidden = !offer || Boolean(shutOut);
  if (offer) say(byId("challenger"), `${offer.challenger.name} (${offer.challenger.kind})`);
  byId("seek").hidden = isSeeking;
  byId("cancel").hidden = !isSeeking;
  const why = status && status.waiting !== "not_ranked" ? status.message : "";
  say(byId("waiting"), isSeeking ? `Looking for an opponent. ${why}` : "");
  say(byId("standing"), describeStanding(status));
  byId("during").hidden = !isPlaying();
  byId("after").hidden = isPlaying();
  byId("rating").hidden = !(sitting?.ending && sitting.start.ranked);
  say(byId("rating"), describeStanding(status, statusBefore));
  if (!isPlaying()) byId("confirm").close("");
  tab.write({ isSeeking, games: [...claimed] });
}

function complain(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}

function setSeeking(ranked) {
  isSeeking = ranked;
  line.send("mode", { ranked, max_games: 1 });
}

function leaveTable() {
  sitting?.close();
  sitting = null;
}

function forget(game) {
  claimed.delete(game);
  if (offer?.game === game) offer = null;
  if (sitting?.start.game === game) leaveTable();
}

function shut(screen) {
  line.hangUp();
  leaveTable();
  claimed.clear();
  isSeeking = false;
  shutOut = screen;
  show();
}

function toSitting(message) {
  if (isPlaying() && message.game === sitting.start.game) sitting.hear(message);
}

const handlers = {
  welcome(welcome) {
    since = welcome.since;
    hasAnotherGame = false;
    // Harmless if the game is there, and otherwise the only way to learn that it is not.
    if (isPlaying()) line.send("take", { game: sitting.start.game });
    offer = null;
  },
  status(latest) {
    status = latest;
    if (isPlaying()) statusBefore ??= latest;
  },
  offer(offered) {
    claimed.add(offered.game);
    if (!offered.ranked) return void (offer = offered);
    setSeeking(false);
    line.send("take", { game: offered.game });
  },
  start(start) {
    claimed.add(start.game);
    if (isPlaying() && start.game === sitting.start.game) {
      sitting.resume(start);
    } else if (isPlaying()) {
      // One board at a time: reconnecting after this game's end brings the other back.
      hasAnotherGame = true;
      return;
    } else {
      leaveTable();
      complain("");
      sitting = new Sitting(start, line);
      statusBefore = status;
      if (offer?.game === start.game) offer = null;
      if (isSeeking) setSeeking(false);
      show();
      byId("game").scrollIntoView({ block: "nearest" });
    }
    line.send("ready", { game: start.game });
  },
  turn: toSitting,
  wait: toSitting,
  result: toSitting,
  end(end) {
    claimed.delete(end.game);
    if (offer?.game === end.game) offer = null;
    if (!isPlaying() || end.game !== sitting.start.game) return;
    if (sitting.start.ranked && end.reason === "aborted") {
      leaveTable();
      setSeeking(true);
    } else {
      sitting.hear(end);
      if (sitting.start.ranked && end.score === null) setSeeking(false);
    }
    if (hasAnotherGame) line.redial();
  },
  moved: ({ game }) => forget(game),
  replaced: () => shut("elsewhere"),
  error(error) {
    if (error.code === "unknown_game") return forget(error.game);
    complain(error.message);
    toSitting(error);
  },
};

async function checkIn() {
  if (!(await listOpponents())) shut("signed-out");
}

const line = new Line(`${api}/play`, {
  opened: () => line.send("hello", { kind: "human", ranked: isSeeking, since, games: [...claimed] }),
  closed() {
    if (isPlaying()) sitting.suspend();
    checkIn();
  },
  heard(message) {
    handlers[message.type]?.(message);
    show();
  },
});

function seek() {
  leaveTable();
  complain("");
  setSeeking(true);
  show();
  byId("cancel").focus();
}

function challenge(opponent, side, kind) {
  complain(line.isOpen ? "" : "You are not connected. Try again in a moment.");
  if (isSeeking) setSeeking(false);
  line.send("challenge", { opponent, side: side || null, kind });
  show();
}

function answer(verb) {
  if (offer) line.send(verb, { game: offer.game });
  else complain("That challenge is no longer open.");
}

byId("seek").onclick = () => onceIntroduced(seek);
byId("cancel").onclick = () => {
  setSeeking(false);
  show();
  byId("seek").focus();
};
byId("challenge").onsubmit = (event) => {
  event.preventDefault();
  const { opponent, side } = event.target.elements;
  const { kind } = event.target.dataset;
  onceIntroduced(() => challenge(opponent.value.trim(), side.value, kind));
};
byId("accept").onclick = () => onceIntroduced(() => answer("take"));
byId("decline").onclick = () => answer("resign");
byId("resign").onclick = async () => {
  const { game } = sitting.start;
  if (!(await ask(byId("confirm")))) return;
  complain(line.isOpen ? "" : "You are not connected, so you have not resigned. Try again in a moment.");
  line.send("resign", { game });
};
byId("again").onclick = () => {
  const { ranked, opponent, side } = sitting.start;
  if (ranked) seek();
  else challenge(opponent.name, JSON.parse(byId("play").dataset.sides).find((name) => name !== side), opponent.kind);
};
byId("leave").onclick = () => {
  leaveTable();
  show();
  checkIn();
};
byId("play-here").onclick = () => location.reload();

checkIn();
setInterval(() => !document.hidden && !byId("lobby").hidden && line.isOpen && checkIn(), OPPONENTS_EVERY_MS);
