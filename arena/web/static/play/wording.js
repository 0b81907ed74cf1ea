// How the play page puts an ending into words.

export const VERDICTS = new Map([[1, "You won"], [0.5, "Draw"], [0, "You lost"], [null, "No result"]]);

const reasonOf = ({ reason }) => (reason === "game_over" ? "" : reason.replaceAll("_", " "));

// `opponent` is a name.
export function describeEnding(ending, opponent) {
  if (ending.score !== null) return reasonOf(ending) ? `Game over: ${reasonOf(ending)}.` : "The game is over.";
  const causes = {
    declined: `${opponent} declined the challenge.`,
    lapsed: `The challenge lapsed: ${opponent} did not answer in time.`,
    away: "The game was called off, because you were away from this page.",
    withdrawn: "The challenge was withdrawn.",
  };
  return causes[ending.cause] ?? "The game was called off.";
}

// For a challenge that ended before this player accepted it.
export function describeMissedChallenge({ cause }, challenger) {
  if (cause === "declined") return "";
  return cause === "withdrawn" ? `${challenger} withdrew their challenge.` : `The challenge from ${challenger} has lapsed.`;
}

export function describeLastGame(ending, opponent) {
  const verb = { 1: "won against", 0.5: "drew with", 0: "lost to" }[ending.score];
  return `In your last game you ${verb} ${opponent}${reasonOf(ending) && ` (${reasonOf(ending)})`}.`;
}
