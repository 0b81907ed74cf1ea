// What a person plays with, beside the board: buttons for listed actions, arrows for directions, or a box to type in.

import { element } from "../dom.js";
import { DIRECTIONS, directionOf, listenForSteering } from "./directions.js";

export class ActionControls {
  #buttons = element("div", { className: "actions", role: "group", ariaLabel: "Your actions", tabIndex: -1 });
  #pad = element("div", { className: "pad", role: "group", ariaLabel: "Steer", hidden: true });
  #box = element("textarea", { ariaLabel: "Your action", rows: 2, autocapitalize: "off", spellcheck: false });
  #send = element("button", { className: "primary" }, "Send");
  #form = element("form", { className: "typed", hidden: true }, this.#box, this.#send);
  #area;
  #act;
  #turn = null;
  #listed = [];
  #typedFor = null;

  // `area` is where a swipe counts.
  constructor(place, area, act) {
    [this.#area, this.#act] = [area, act];
    this.#pad.dataset.countsTaps = this.#box.dataset.countsTaps = "";
    for (const [name, { arrow }] of Object.entries(DIRECTIONS)) {
      this.#pad.append(element("button", { type: "button", name, ariaLabel: name, onclick: () => this.#steer(name) }, arrow));
    }
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      act(this.#box.value);
    };
    this.#box.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#form.requestSubmit();
    };
    place.append(this.#pad, this.#buttons, this.#form);
  }

  // Whether all the turn's actions are directions.
  static steers(turn) {
    return turn?.actions?.every(directionOf) ?? false;
  }

  // `tappable` are the actions that the picture offers, which need no button.
  offer(turn, tappable) {
    this.#turn = turn;
    const isSteered = ActionControls.steers(turn);
    if (isSteered && !this.#area.matches(".steered")) listenForSteering(this.#area, (name) => this.#steer(name));
    // The arrows and the box stay between turns, so that nothing jumps and the focus is kept.
    if (turn) [this.#pad.hidden, this.#form.hidden] = [!isSteered, Boolean(turn.actions)];
    for (const button of this.#pad.children) button.ariaDisabled = !this.#actionFor(button.name);
    this.#send.disabled = !turn;
    if (turn && !turn.actions) this.#prepareBox(turn);
    const offered = new Set(tappable);
    this.#listed = isSteered ? [] : (turn?.actions ?? []).filter((action) => !offered.has(action));
    this.#list(this.#listed);
  }

  // Asks which of a place's several actions is meant.
  ask(actions) {
    this.#list([...actions, ...this.#listed]);
    this.#buttons.firstChild.focus();
  }

  #list(actions) {
    if (this.#buttons.contains(document.activeElement)) this.#buttons.focus();
    const button = (action) => element("button", { type: "button", onclick: () => this.#act(action) }, action);
    this.#buttons.replaceChildren(...actions.map(button));
  }

  // A refused action stays in the box, to be mended.
  #prepareBox(turn) {
    if (this.#typedFor !== turn.number) this.#box.value = "";
    this.#typedFor = turn.number;
    this.#box.placeholder = turn.default ? `For example: ${turn.default}` : "";
  }

  #actionFor(direction) {
    return this.#turn?.actions?.find((action) => action.toLowerCase() === direction);
  }

  #steer(direction) {
    const action = this.#actionFor(direction);
    if (action) this.#act(action);
  }
}
