// The players of a game on its page, with their colours, clocks and points.

import { byId, say } from "../dom.js";
import { Clock } from "./clock.js";
import { sideDot } from "./colors.js";

export const figure = (points) => points.toLocaleString("en", { maximumFractionDigits: 2 }).replace("-", "−");

export const ordinal = (place) => place + (["st", "nd", "rd"][place - 1] ?? "th");

// Each method takes its values by side.
export class Seats {
  #list = byId("seats");
  names = JSON.parse(this.#list.dataset.names);
  showsPoints = "showsPoints" in this.#list.dataset;
  #seats = this.names.map((_, side) => byId(`seat-${side}`));
  #clocks = this.#seats.map((seat) => new Clock(seat.querySelector(".clock")));

  part(side, name) {
    return this.#seats[side].querySelector(`.${name}`);
  }

  // Two sides face each other across the board, and need no colours unless there is a picture.
  arrange(near, drawing) {
    const isPair = this.names.length === 2;
    for (const [side, seat] of this.#seats.entries()) {
      if (isPair) seat.className = `seat ${side === near ? "near" : "far"}`;
      this.part(side, "color").replaceChildren(drawing || !isPair ? sideDot(side, drawing) : "");
    }
  }

  setClocks(seconds, running = [], delayLeft = 0) {
    for (const [side, clock] of this.#clocks.entries()) clock.set(seconds?.[side], running.includes(side), delayLeft);
  }

  pauseClocks() {
    for (const clock of this.#clocks) clock.pause();
  }

  showPoints(points) {
    this.#fill("points", this.showsPoints ? points : null, figure);
  }

  // With two sides, the verdict says all of this.
  showOut(reasons) {
    this.#fill("out", this.names.length === 2 ? null : reasons, (reason) => `out: ${reason.replaceAll("_", " ")}`);
  }

  showPlaces(places) {
    const shown = this.names.length > 2 ? places : null;
    this.#fill("place", shown, ordinal);
    this.#list.classList.toggle("placed", Boolean(shown));
    for (const [side, seat] of this.#seats.entries()) seat.style.order = shown?.[side] ?? "";
  }

  #fill(name, values, wording) {
    for (const side of this.#seats.keys()) say(this.part(side, name), values?.[side] == null ? "" : wording(values[side]));
  }
}
