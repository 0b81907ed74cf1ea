// The board of a game that has none of its own: its picture if it has one, and otherwise its text.

import { element } from "../dom.js";
import { ActionControls } from "./action-controls.js";
import { continuesText, Conversation } from "./conversation.js";
import { Picture } from "./picture.js";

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

class Board {
  element = element("div", { className: "plain-board" });
  #text = element("pre", { className: "text-board", tabIndex: 0 });
  #picture;
  #conversation = new Conversation();

  constructor(place, onChoose) {
    this.#picture = new Picture(onChoose);
    place.replaceChildren(this.element);
  }

  write(text, before) {
    this.#put(this.#text);
    write(this.#text, text, before);
  }

  draw(drawing, turn) {
    this.#put(this.#picture.element);
    return this.#picture.show(drawing, turn);
  }

  // It stands under the picture or text, if there is any.
  get conversation() {
    if (!this.#conversation.element.isConnected) this.element.append(this.#conversation.element);
    return this.#conversation;
  }

  clear() {
    this.#text.remove();
    this.#picture.element.remove();
  }

  #put(part) {
    if (part.isConnected) return;
    this.clear();
    this.element.prepend(part);
  }
}

// Each frame's whole drawing. The server sends a run of shapes that the frame before also has as [start, count].
const drawings = new WeakMap();

function drawingAt(frames, step) {
  let first = step;
  while (!drawings.has(frames[first]) && frames[first - 1]?.picture.drawing) first--;
  for (let at = first; at <= step; at++) {
    if (drawings.has(frames[at])) continue;
    const [{ drawing }, before] = [frames[at].picture, drawings.get(frames[at - 1])?.shapes];
    const shapes = drawing.shapes.flatMap((part) => (Array.isArray(part) ? before.slice(part[0], part[0] + part[1]) : part));
    drawings.set(frames[at], { ...drawing, shapes });
  }
  return drawings.get(frames[step]);
}

export class Viewer {
  #board;

  constructor(place) {
    this.#board = new Board(place);
  }

  show({ frames, step }) {
    const { drawing, text } = frames[step].picture;
    const hasMessages = frames.some((frame) => frame.picture.messages);
    if (drawing) this.#board.draw(drawingAt(frames, step));
    else if (text || !hasMessages) this.#board.write(text, frames[step - 1]?.picture.text);
    else this.#board.clear();
    if (hasMessages) this.#board.conversation.show(frames, step);
  }
}

function describe(fields) {
  const { for_people: words } = Object.fromEntries(fields);
  if (typeof words === "string") return words;
  return fields
    .map(([name, value]) => {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      return `${name.replaceAll("_", " ")}:${text.includes("\n") ? "\n" : " "}${text}`;
    })
    .join("\n");
}

export class Seat {
  #board;
  #controls;
  #side;
  #turn = null;
  #drawing = null;
  #tappable = [];

  constructor({ place, controls, side, act }) {
    this.#board = new Board(place, (actions) => (actions.length > 1 ? this.#controls.ask(actions) : act(actions[0])));
    this.#controls = new ActionControls(controls, this.#board.element, act);
    this.#side = side;
  }

  show({ steps, turn, text, picture, frames }) {
    const latest = steps.at(-1);
    // A result of several lines is the player's view after its action, and so newer than the observation.
    const results = Object.entries(latest?.result ?? {});
    const isView = results.some(([, value]) => String(value).includes("\n"));
    // The frames come by another way than the text, and may be a moment behind or ahead.
    const step = frames.findLastIndex((frame) => picture || frame.picture.text === text);
    const isSteered = ActionControls.steers(turn);
    if (!picture && continuesText((turn ?? latest)?.observation)) {
      this.#board.clear();
      this.#board.conversation.read([...steps, turn].map((each) => each?.observation).filter(continuesText));
    } else if (!picture) {
      const observed = !turn && isView ? results : Object.entries((turn ?? latest)?.observation ?? {});
      // The text of an open game says nearly all, but not which of its numbers are the player's own.
      const numbers = turn ? observed.filter(([, value]) => typeof value === "number") : [];
      const parts = text === null ? [describe(observed)] : [text.trimEnd(), describe(numbers)];
      const shown = parts.filter(Boolean).join("\n\n") || "You will see the game\non your first turn.";
      this.#board.write(shown, frames[step - 1]?.picture.text);
      this.#tappable = [];
    } else if (picture !== this.#drawing || turn !== this.#turn) {
      this.#tappable = this.#board.draw(picture, turn ? { side: this.#side, actions: turn.actions, isSteered } : {});
    }
    if (turn !== this.#turn) this.#controls.offer(turn, this.#tappable);
    [this.#turn, this.#drawing] = [turn, picture];
    const learnt = isView ? "" : describe(results);
    const mine = latest && !continuesText(latest.observation) ? `You played ${latest.action}. ${learnt}` : "";
    const last = frames.slice(0, step + 1).findLast(({ side, moves }) => side !== null || moves);
    return { hint: "Your turn", news: last && !last.moves && last.side !== this.#side ? `Last move: ${last.label}.` : mine };
  }
}
