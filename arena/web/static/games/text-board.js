// The board of a game that has none: its text, and its actions as buttons.

import { element } from "../dom.js";

function textIn(place) {
  const text = element("pre", { className: "text-board", tabIndex: 0 });
  place.replaceChildren(text);
  return text;
}

// A small diagram is set larger. If it has kept its shape, what has been put on it is highlighted.
function write(place, text, before = "") {
  const [lines, earlier] = [text.split("\n"), before.split("\n")];
  const highlighted = (line, row) =>
    line.length === earlier[row]?.length && line !== earlier[row]
      ? line.split("").map((sign, column) => (sign === earlier[row][column] || sign === " " ? sign : element("mark", {}, sign)))
      : [line];
  const parts = lines.flatMap((line, row) => [...(row ? ["\n"] : []), ...highlighted(line, row)]);
  place.replaceChildren(element("span", {}, ...parts));
  place.style.setProperty("--size", lines.reduce((size, line) => Math.max(size, line.length), 2.5 * lines.length));
}

export class Viewer {
  #text;

  constructor(place) {
    this.#text = textIn(place);
  }

  show({ frames, step }) {
    write(this.#text, frames[step].picture.text, frames[step - 1]?.picture.text);
  }
}

function describe(fields) {
  return fields
    .map(([name, value]) => {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      return `${name.replaceAll("_", " ")}:${text.includes("\n") ? "\n" : " "}${text}`;
    })
    .join("\n");
}

export class Seat {
  #text;
  #buttons = element("div", { className: "actions", role: "group", ariaLabel: "Your actions", tabIndex: -1 });
  #side;
  #act;
  #turn = null;

  constructor({ place, controls, side, act }) {
    this.#text = textIn(place);
    this.#side = side;
    this.#act = act;
    controls.append(this.#buttons);
  }

  show({ steps, turn, text, frames }) {
    const latest = steps.at(-1);
    // A result of several lines is the player's view after its action, and so newer than the observation.
    const results = Object.entries(latest?.result ?? {});
    const isView = results.some(([, value]) => String(value).includes("\n"));
    const observed = !turn && isView ? results : Object.entries((turn ?? latest)?.observation ?? {});
    // The text of an open game says nearly all, but not which of its numbers are the player's own.
    const numbers = turn ? observed.filter(([, value]) => typeof value === "number") : [];
    const parts = text === null ? [describe(observed)] : [text.trimEnd(), describe(numbers)];
    // The frames come by another way than the text, and may be a moment behind or ahead.
    const step = frames.findLastIndex(({ picture }) => picture.text === text);
    const shown = parts.filter(Boolean).join("\n\n") || "You will see the game\non your first turn.";
    write(this.#text, shown, frames[step - 1]?.picture.text);
    if (turn !== this.#turn) this.#offer(turn);
    const learnt = isView ? "" : describe(results);
    const mine = latest ? `You played ${latest.action}. ${learnt}` : "";
    const last = frames.slice(0, step + 1).findLast(({ side }) => side !== null);
    return { hint: "Your turn", news: last && last.side !== this.#side ? `Last move: ${last.label}.` : mine };
  }

  #offer(turn) {
    this.#turn = turn;
    if (this.#buttons.contains(document.activeElement)) this.#buttons.focus();
    const button = (action) => element("button", { type: "button", onclick: () => this.#act(action) }, action);
    this.#buttons.replaceChildren(...(turn?.actions ?? []).map(button));
  }
}
