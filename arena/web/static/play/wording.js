// How the play page puts an ending into words.

import { figure, ordinal } from "../games/seats.js";

const VERDICTS = new Map([[1, "You won"], [0.5, "Draw"], [0, "You lost"]]);

const reasonOf = ({ reason }) => (reason === "game_over" ? "" : reason.replaceAll("_", " "));

export const listOf = (names) => new Intl.ListFormat("en-GB").format(names.length > 3 ? [...names.slice(0, 2), `${names.length - 2} more`] : names);

// What the player got, in a game of any number of sides but two.
function outcomeOf({ side, names, points, places }) {
  if (!places) return "went out";
  const sharing = places.filter((place) => place === places[side]).length;
  if (sharing === names.length) return `${sharing > 1 ? "all " : ""}scored ${figure(points[side])}`;
  if (sharing > 1) return `shared ${ordinal(places[side])} place of ${names.length}`;
  return places[side] === 1 ? "won" : `came ${ordinal(places[side])} of ${names.length}`;
}

// These take an `end` message, with the players' `names` and the number of this player's `side`.
export function describeVerdict(ending) {
  if (ending.score === null) return "No result";
  return ending.names.length === 2 && !ending.out ? VERDICTS.get(ending.score) : `You ${outcomeOf(ending)}`;
}

export function describeEnding(ending) {
  if (ending.out) return `The reason: ${reasonOf(ending)}. The game goes on without you.`;
  if (ending.score !== null) return reasonOf(ending) ? `Game over: ${reasonOf(ending)}.` : "The game is over.";
  const opponent = ending.names?.length === 2 ? ending.names[1 - ending.side] : null;
  const causes = {
    declined: `${opponent ?? "One of the players"} declined the challenge.`,
    lapsed: `The challenge lapsed: ${opponent ?? "one of the players"} did not answer in time.`,
    away: "The game was called off, because you were away from this page.",
    withdrawn: "The challenge was withdrawn.",
  };
  return causes[ending.cause] ?? "The game was called off.";
}

// For a challenge that ended before this player accepted it. Only a game of two names its challenger.
export function describeMissedChallenge({ cause }, challenger) {
  if (!challenger) return "The game that you were invited to was called off.";
  if (cause === "declined") return "";
  return cause === "withdrawn" ? `${challenger} withdrew their challenge.` : `The challenge from ${challenger} has lapsed.`;
}

export function describeLastGame(ending) {
  const verb = { 1: "won against", 0.5: "drew with", 0: "lost to" }[ending.score];
  const outcome = ending.names.length === 2 ? `${verb} ${ending.names[1 - ending.side]}` : outcomeOf(ending);
  return `In your last game you ${outcome}${reasonOf(ending) && ` (${reasonOf(ending)})`}.`;
}
