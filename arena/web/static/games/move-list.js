// A game's frames as numbered rows: a turn of each side to a row, and a link for every step.

import { element } from "../dom.js";

function duration(seconds) {
  if (seconds < 0.0995) return `${Math.round(1000 * seconds)} ms`;
  return `${seconds.toFixed(seconds < 100 ? 1 : 0)} s`;
}

export class MoveList {
  #list;
  #links = [null];
  #cell = null;
  #side = null;
  #turns = 0;

  constructor(list, onChoose) {
    this.#list = list;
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
      const link = this.#link(frame.label);
      link.classList.toggle("dealt", frame.side === null);
      if (frame.seconds !== null) link.append(" ", element("small", {}, duration(frame.seconds)));
      this.#cellFor(frame).append(link);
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

  #cellFor({ side, number }) {
    if (this.#cell && (side === null || side === this.#side)) return this.#cell;
    if (side !== 1 || this.#side !== 0) {
      const shown = side === null ? "" : String(number ?? ++this.#turns);
      this.#list.append(element("li", {}, element("span", { className: "quiet" }, shown)));
    }
    this.#side = side;
    this.#cell = element("div", { className: `side-${side ?? "none"}` });
    this.#list.lastChild.append(this.#cell);
    return this.#cell;
  }
}
