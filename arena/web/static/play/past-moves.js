// The moves of the game being played, as spectators get them, and a look back at any one.

import { byId } from "../dom.js";
import { MoveList } from "../games/move-list.js";
import { ReconnectingSocket } from "../socket.js";

export class PastMoves {
  frames = [];
  #address;
  #near;
  #Viewer;
  #viewer = null;
  #list;
  #seats;
  #socket = null;
  #isOver = false;
  #isClosed = false;

  constructor(address, Viewer, near, seats) {
    this.#seats = seats;
    this.#list = new MoveList(byId("moves"), seats.names, (step) => this.#look(step));
    this.#address = address;
    this.#near = near;
    this.#Viewer = Viewer;
    byId("past-board").onclick = byId("to-present").onclick = () => this.#look(Infinity);
    byId("moves").hidden = true;
    this.#look(Infinity);
  }

  // Only for a game with no secrets, once it has begun.
  follow(onChange) {
    byId("moves").hidden = false;
    this.#socket ??= new ReconnectingSocket(`${this.#address}/live`, {
      status: null,
      onMessage: ({ type, first, frames, out }) => {
        if (type !== "frames") return;
        this.#seats.showOut(out);
        if (first + frames.length === this.frames.length) return;
        this.#seats.showPoints(frames.at(-1)?.points);
        this.frames = [...this.frames.slice(0, first), ...frames];
        this.#list.extend(this.frames);
        this.#look(Infinity);
        onChange();
      },
    });
  }

  // Shows the whole of a game with a result, secrets included.
  async finish() {
    this.#socket?.close();
    const reply = await fetch(`${this.#address}/frames`).then((response) => response.json()).catch(() => null);
    if (!reply?.frames || this.#isClosed) return;
    [this.frames, this.#isOver] = [reply.frames, true];
    this.#seats.showOut(reply.closing.out);
    this.#seats.arrange(this.#near, reply.frames.at(-1).picture.drawing);
    byId("board").replaceChildren();
    byId("moves").hidden = false;
    this.#list.extend(this.frames, reply.closing);
    this.#look(this.frames.length);
  }

  close() {
    this.#isClosed = true;
    this.#socket?.close();
  }

  #look(wanted) {
    const { frames } = this;
    const step = Math.min(wanted, frames.length - 1);
    const isPast = step < frames.length - 1;
    const usesViewer = isPast || this.#isOver;
    if (usesViewer) {
      this.#viewer ??= new this.#Viewer(byId("past-board"));
      this.#viewer.show({ frames, step, view: null, near: this.#near });
    } else {
      this.#viewer = null;
      byId("past-board").replaceChildren();
    }
    [byId("board").hidden, byId("past-board").hidden] = [usesViewer, !usesViewer];
    byId("to-present").hidden = !isPast || this.#isOver;
    this.#list.mark(this.#isOver ? Math.min(wanted, frames.length) : step);
  }
}
