// The buttons and the words for a draw offer, from the server's latest `draw` message.

import { byId, say } from "../dom.js";

// `draw` is null if the game has no offers, or is over. Returns whether an offer awaits this player.
export function showDraw(draw, side, opponent, saysWhyNot = false) {
  const isMine = draw?.offered_by === side;
  const isTheirs = Boolean(draw?.offered_by) && !isMine;
  const isDeclined = Boolean(draw?.declined_by) && draw.declined_by !== side;
  const button = byId("offer-draw");
  button.hidden = !draw || isTheirs;
  button.disabled = isMine;
  // It can still be pressed, to learn why not.
  button.classList.toggle("unavailable", Boolean(draw?.why_not));
  byId("draw-answers").hidden = !isTheirs;
  const words = isTheirs ? `${opponent} offers a draw.` : isMine ? "You have offered a draw." : isDeclined ? `${opponent} declined the draw.` : "";
  say(byId("draw-news"), saysWhyNot && !isTheirs ? draw.why_not : words);
  return isTheirs;
}
