// The player's guesses at enemy pieces, and the tray that they are taken from.

import { kindOf, pieceButton, pieceFor } from "./pieces.js";

const LETTERS = [..."kqrbnp"];

export class Markers {
  held = null;
  tray = Object.assign(document.createElement("div"), { className: "tray", role: "group", ariaLabel: "Markers" });
  #enemy;
  #notes;
  #guesses;
  #changed;

  constructor(enemy, notes, changed) {
    this.#enemy = enemy;
    this.#notes = notes;
    this.#guesses = notes.read() ?? {};
    this.#changed = changed;
    const button = (letter) =>
      pieceButton(pieceFor(enemy, letter), `Mark a ${kindOf(letter)}`, () => this.hold(this.held === letter ? null : letter));
    this.tray.append(...LETTERS.map(button));
    this.#showHeld();
  }

  hold(letter) {
    this.held = letter;
    this.#showHeld();
    this.#changed();
  }

  // The same marker again takes it off.
  toggle(square, letter, knowledge) {
    if (!LETTERS.includes(letter) || knowledge.pieceOn(square)) return;
    const piece = pieceFor(this.#enemy, letter);
    if (this.standing(knowledge).get(square) === piece) delete this.#guesses[square];
    else this.#guesses[square] = { piece, madeAt: knowledge.actions };
    this.#save();
  }

  remove(square) {
    delete this.#guesses[square];
    this.#save();
  }

  // A guess gives way to whatever is learnt of its square later.
  standing(knowledge) {
    const guesses = Object.entries(this.#guesses).filter(
      ([square, { madeAt }]) => madeAt >= (knowledge.learntAt.get(square) ?? 0) && !knowledge.pieceOn(square),
    );
    return new Map(guesses.map(([square, { piece }]) => [square, piece]));
  }

  #save() {
    this.#notes.write(this.#guesses);
    this.hold(null);
  }

  #showHeld() {
    for (const [index, letter] of LETTERS.entries()) this.tray.children[index].ariaPressed = letter === this.held;
  }
}
