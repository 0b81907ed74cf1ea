// Draws a position, with tinted squares and arrows. It knows no rules and takes no input.

import { drawPiece, nameOf } from "./pieces.js";
import { SQUARES, endsOf, fileOf, rankOf } from "./squares.js";

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const SPOKEN = { remembered: "sensed earlier", guessed: "your guess", capture: "capture here", sensed: "sensed", check: "in check" };

export class Board {
  cells = new Map();
  near = null;
  #grid = document.createElement("div");
  #arrows = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  #isPlayable;

  constructor(place, { isPlayable = false } = {}) {
    this.#isPlayable = isPlayable;
    this.element = Object.assign(document.createElement("div"), { className: "chessboard" });
    Object.assign(this.#grid, { className: "squares", role: isPlayable ? "group" : "img", ariaLabel: "Board" });
    for (const square of SQUARES) {
      const cell = document.createElement(isPlayable ? "button" : "div");
      cell.dataset.square = square;
      this.cells.set(square, cell);
    }
    this.#arrows.setAttribute("class", "arrows");
    this.#arrows.setAttribute("viewBox", "0 0 8 8");
    this.#arrows.ariaHidden = true;
    this.element.append(this.#grid, this.#arrows);
    place.replaceChildren(this.element);
  }

  // `marks` gives the squares for each class of board.css, and `arrows` the move for each.
  draw({ near, position, marks = {}, arrows = {} }) {
    if (near !== this.near) this.#turnTo(near);
    const spoken = [];
    for (const [square, cell] of this.cells) {
      const piece = position.get(square) ?? "";
      const classes = Object.keys(marks).filter((mark) => marks[mark].includes(square));
      cell.className = [(fileOf(square) + rankOf(square)) % 2 ? "light" : "dark", ...classes].join(" ");
      if (cell.dataset.piece !== piece) {
        cell.dataset.piece = piece;
        cell.innerHTML = piece && drawPiece(piece);
      }
      const words = [square, piece && nameOf(piece), ...classes.map((mark) => SPOKEN[mark])].filter(Boolean);
      if (this.#isPlayable) cell.ariaLabel = words.join(", ");
      else if (piece) spoken.push(words.join(" "));
    }
    if (!this.#isPlayable) this.#grid.ariaLabel = `Board: ${spoken.join(", ")}`;
    const drawn = Object.entries(arrows).filter(([, move]) => endsOf(move).length);
    this.#arrows.innerHTML = drawn.map(([kind, move]) => this.#arrow(kind, move)).join("");
  }

  // Shows the piece that has made this move arriving.
  slide(move) {
    const [from, to] = endsOf(move);
    if (!to || reducedMotion.matches) return;
    const [start, end] = [this.#centre(from), this.#centre(to)];
    const translate = `${100 * (start.x - end.x)}% ${100 * (start.y - end.y)}%`;
    this.cells.get(to).firstChild?.animate([{ translate, zIndex: 3, offset: 0 }], { duration: 140, easing: "ease-out" });
  }

  squareAt({ clientX, clientY }) {
    const box = this.#grid.getBoundingClientRect();
    const [column, row] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height].map((part) => Math.floor(8 * part));
    return [column, row].every((line) => line >= 0 && line < 8) ? this.#grid.children[8 * row + column].dataset.square : null;
  }

  #turnTo(near) {
    this.near = near;
    const cells = [...this.cells.values()];
    if (near === 1) cells.reverse();
    for (const [index, cell] of cells.entries()) {
      const [file, rank] = cell.dataset.square;
      Object.assign(cell.dataset, { file: index >= 56 ? file : "", rank: index % 8 === 0 ? rank : "" });
    }
    this.#grid.replaceChildren(...cells);
  }

  #centre(square) {
    const [x, y] = [fileOf(square) + 0.5, 7.5 - rankOf(square)];
    return this.near === 1 ? { x: 8 - x, y: 8 - y } : { x, y };
  }

  #arrow(kind, move) {
    const [start, end] = endsOf(move).map((square) => this.#centre(square));
    const length = Math.hypot(end.x - start.x, end.y - start.y) - 0.15;
    const degrees = (180 / Math.PI) * Math.atan2(end.y - start.y, end.x - start.x);
    return `<g class="${kind}" transform="translate(${start.x} ${start.y}) rotate(${degrees})">
      <line x1="0.2" x2="${length - 0.32}"/><path d="M${length} 0l-.32 -.2v.4z"/></g>`;
  }
}
