// A game of words: the messages that spectators read, and the text that one player has been given.

import { element } from "../dom.js";
import { sideDot } from "./colors.js";

// A short line with a rule or a run of spaces in it is part of a diagram, which wrapping would break.
const isDiagram = (line) => line.length <= 100 && /[|│║]|[-=─═]{4}|\S {3}/.test(line);

function paragraphs(text) {
  const runs = [];
  for (const line of text.replace(/^\n+/, "").trimEnd().split("\n")) {
    const className = isDiagram(line) ? "diagram" : "words";
    if (runs.at(-1)?.className === className) runs.at(-1).lines.push(line);
    else runs.push({ className, lines: [line] });
  }
  return runs.map(({ className, lines }) => element("div", { className }, `${lines.join("\n")}\n`));
}

function message({ text, side, from, to }) {
  const note = to && element("span", { className: "tag" }, to.length ? `only to ${to.join(", ")}` : "not passed on");
  const head = element("header", {}, ...(side === null ? [] : [sideDot(side)]), from, " ", note ?? "");
  return element("article", { className: `${side === null ? "" : "spoken"} ${to ? "private" : ""}` }, head, ...paragraphs(text));
}

export class Conversation {
  element = element("div", { className: "conversation", role: "log", ariaLabel: "Conversation", tabIndex: 0 });
  #shown = [];

  // The messages up to that step. Each frame holds only its own.
  show(frames, step) {
    this.#showParts(
      frames.slice(0, step + 1).map(({ picture }) => picture.messages),
      (messages) => (messages ?? []).map(message),
    );
  }

  // A player's whole text. Each observation keeps so many characters of the text before it, and adds its own.
  read(observations) {
    const parts = [];
    let length = 0;
    for (const { keep, text } of observations) {
      while (length > keep && parts.length) {
        const last = [...parts.pop()];
        length -= last.length;
        if (length < keep) parts.push(last.slice(0, keep - length).join(""));
      }
      // A line that was kept in part is shown whole, with what is new.
      const kept = parts.pop() ?? "";
      const end = text.startsWith("\n") ? kept.length : kept.lastIndexOf("\n") + 1;
      parts.push(...[kept.slice(0, end), kept.slice(end) + text].filter(Boolean));
      length = keep + [...text].length;
    }
    this.#showParts(parts, (text) => [element("article", {}, ...paragraphs(text))]);
  }

  // Keeps the parts that are already there, and scrolls to the start of the last.
  #showParts(parts, render) {
    const differs = parts.findIndex((part, index) => index >= this.#shown.length || part !== this.#shown[index]);
    if (differs < 0 && parts.length === this.#shown.length) return;
    const same = differs < 0 ? parts.length : differs;
    while (this.element.children.length > same) this.element.lastChild.remove();
    for (const part of parts.slice(same)) this.element.append(element("section", {}, ...render(part)));
    this.#shown = parts;
    this.element.scrollTop = this.element.lastChild?.offsetTop ?? 0;
  }
}

export const continuesText = (observation) => Number.isInteger(observation?.keep) && typeof observation.text === "string";
