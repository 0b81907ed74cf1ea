// What one player of RBC knows: its own pieces, and the enemy's as they were last sensed.

import { sideOf } from "./pieces.js";
import { endsOf, makeMove, pathOf, startPosition } from "./squares.js";

export class Knowledge {
  // How many actions the player has made, and how many it had made when it last learnt what a square held.
  actions = 0;
  learntAt = new Map();
  #side;
  #own;
  #enemy = new Map();
  #window = [];
  #isFresh = false;

  constructor(side) {
    this.#side = side;
    this.#own = new Map([...startPosition()].filter(([, piece]) => sideOf(piece) === side));
  }

  pieceOn(square) {
    return this.#own.get(square);
  }

  lose(square) {
    this.#own.delete(square);
  }

  learn(result) {
    this.actions += 1;
    this.#isFresh = "seen" in result;
    if (this.#isFresh) this.#sense(result.seen);
    else if (result.taken) this.#move(result);
  }

  get scene() {
    const isCertain = (square) => this.#isFresh && this.#window.includes(square);
    return {
      position: new Map([...this.#enemy, ...this.#own]),
      marks: { sensed: this.#window, remembered: [...this.#enemy.keys()].filter((square) => !isCertain(square)) },
    };
  }

  #sense(seen) {
    this.#window = Object.keys(seen);
    for (const [square, piece] of Object.entries(seen)) {
      this.#clear(square);
      if (!piece || sideOf(piece) === this.#side) continue;
      if (piece.toLowerCase() === "k") {
        for (const [earlier, other] of this.#enemy) if (other === piece) this.#enemy.delete(earlier);
      }
      this.#enemy.set(square, piece);
    }
  }

  #move({ taken, captured }) {
    makeMove(this.#own, taken);
    for (const square of [...pathOf(taken), endsOf(taken)[0], captured]) if (square) this.#clear(square);
  }

  #clear(square) {
    this.#enemy.delete(square);
    this.learntAt.set(square, this.actions);
  }
}
