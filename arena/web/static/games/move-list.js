// A game's frames as numbered rows: a link for every step, and with two sides in turn, a turn of each to a row.

import { element } from "../dom.js";
import { sideDot } from "./colors.js";
import { directionOf } from "./directions.js";

function duration(seconds) {
  if (seconds < 0.0995) return `${Math.round(1000 * seconds)} ms`;
  return `${seconds.toFixed(seconds < 100 ? 1 : 0)} s`;
}

export class MoveList {
  #list;
  #names;
  #links = [null];
  #cell = null;
  #side = null;
  #turns = 0;

  // `names` are those of the sides.
  constructor(list, names, onChoose) {
    this.#list = list;
    this.#names = names;
    list.replaceChildren();
    list.tabIndex = 0;
    list.onclick = (event) => {
      const link = event.target.closest("a");
      if (!link || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      onChoose(Number(link.dataset.step));
    };
  }

  // A game that is over has a closing step, on a row of its own.
  extend(frames, closing) {
    for (const frame of frames.slice(this.#links.length)) {
      const moves = frame.moves ?? (frame.side === null || this.#names.length === 2 ? null : [[frame.side, frame.label]]);
      const link = this.#link(moves ? element("span", {}, ...moves.map((move) => this.#move(move, frame))) : frame.label);
      link.classList.toggle("dealt", frame.side === null && !moves);
      if (frame.seconds !== null) link.append(" ", element("small", {}, duration(frame.seconds)));
      (moves ? this.#wholeRow(frame) : this.#cellFor(frame)).append(link);
    }
    if (closing) this.#list.append(element("li", { className: "closing" }, this.#link(closing.label)));
  }

  mark(step) {
    this.#list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const link = this.#links[step];
    link?.setAttribute("aria-current", "step");
    this.#list.scrollTop = link ? link.offsetTop + (link.offsetHeight - this.#list.clientHeight) / 2 : 0;
  }

  #link(label) {
    const link = element("a", { href: `#step=${this.#links.length}`, tabIndex: -1 }, label);
    link.dataset.step = this.#links.length;
    this.#links.push(link);
    return link;
  }

  #move([side, label], { picture }) {
    const title = `${this.#names[side]}: ${label}`;
    const dot = sideDot(side, picture.drawing);
    return element("span", { title, role: "img", ariaLabel: title }, dot, directionOf(label)?.arrow ?? label);
  }

  #wholeRow({ number }) {
    this.#addRow(number ?? ++this.#turns);
    return this.#addCell(null, "whole");
  }

  #cellFor({ side, number }) {
    if (this.#cell && (side === null || side === this.#side)) return this.#cell;
    if (side !== 1 || this.#side !== 0) this.#addRow(side === null ? "" : (number ?? ++this.#turns));
    return this.#addCell(side, `side-${side ?? "none"}`);
  }

  #addRow(number) {
    this.#list.append(element("li", {}, element("span", { className: "quiet" }, String(number))));
  }

  #addCell(side, className) {
    this.#side = side;
    this.#cell = element("div", { className });
    this.#list.lastChild.append(this.#cell);
    return this.#cell;
  }
}
