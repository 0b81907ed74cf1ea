// What the play page shows between games: who is here, the player's standing, and the introduction.

import { byId, element, say } from "../dom.js";
import { storedValue } from "./stored-value.js";
import { describeLastGame } from "./wording.js";

const { league, lastGame, isFitted } = byId("play").dataset;
const introduced = storedValue("localStorage", `arena introduced ${league}`);
export const api = `/api/v1/leagues/${encodeURIComponent(league)}`;

// Resolves to whether the dialog was answered with a yes.
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

async function introduce() {
  const isRead = await ask(byId("introduction"));
  if (isRead) introduced.write(true);
  return isRead;
}

// A newcomer reads the introduction before asking for a game, so that no clock runs meanwhile.
export async function onceIntroduced(proceed) {
  if (!byId("introduction") || introduced.read() || (await introduce())) proceed();
}

for (const button of document.querySelectorAll("[data-introduce]")) button.onclick = introduce;

export function describeStanding(status, before) {
  if (!status) return "";
  const left = status.games_to_list;
  const place = status.rank
    ? `You are number ${status.rank} on the leaderboard.`
    : `${left} more ranked ${left === 1 ? "game puts" : "games put"} you on the leaderboard.`;
  const listing = status.rank || left ? place : "";
  if (status.rating === null) return listing;
  const rating = Math.round(status.rating);
  // A fitted rating moves with everyone's results, so its change would not be this game's.
  const hasChange = !JSON.parse(isFitted) && before?.rating != null && status.games > before.games;
  const change = hasChange ? rating - Math.round(before.rating) : null;
  const signed = change === null ? "" : ` (${change < 0 ? "−" : "+"}${Math.abs(change)})`;
  return `Your rating is ${String(status.decimals ? status.rating.toFixed(status.decimals) : rating).replace("-", "−")}${signed}. ${listing}`;
}

// So that a game that ended while the player was away is not missed.
export function showLastGame(last) {
  byId("last-game").hidden = !last;
  if (!last) return;
  say(byId("last-game").firstElementChild, describeLastGame(last));
  byId("last-game").lastElementChild.href = `/leagues/${encodeURIComponent(league)}/games/${last.game}`;
}

showLastGame(JSON.parse(lastGame));

let listed = null;

// Resolves to the server's refusal if it no longer takes the player's sign-in, and otherwise to null.
export async function listOpponents() {
  const response = await fetch(`${api}/opponents`).catch(() => null);
  const text = response?.ok && (await response.text().catch(() => null));
  if (text && text !== listed) {
    listed = text;
    const { opponents } = JSON.parse(text);
    byId("nobody").hidden = opponents.length > 0;
    byId("opponents").replaceChildren(...opponents.map(opponentButton));
  }
  return response?.status === 401 ? response.json().catch(() => ({})) : null;
}

const boxes = [...byId("challenge").querySelectorAll("[name=opponent]")];
const kinds = [...byId("challenge").querySelectorAll("[name=kind]")];
for (const [index, box] of boxes.entries()) box.oninput = () => (kinds[index].value = "");

export const namedOpponents = () => boxes.map((box, index) => ({ name: box.value.trim(), kind: kinds[index].value || null })).filter(({ name }) => name);

// It fills the next empty box, or else the last, and filling the last sends the challenge.
function opponentButton({ name, kind }) {
  function onclick() {
    const index = boxes.findIndex((box) => !box.value || box.value === name || box === boxes.at(-1));
    [boxes[index].value, kinds[index].value] = [name, kind];
    if (index === boxes.length - 1) byId("challenge").requestSubmit();
  }
  return element("button", { type: "button", onclick }, name, " ", element("span", { className: `tag ${kind}` }, kind));
}
