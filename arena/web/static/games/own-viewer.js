// The board of a finished game whose program has a viewer of its own, which runs in a sandboxed frame.

import { byId, element } from "../dom.js";

export class Viewer {
  #frame = element("iframe", { className: "own-viewer", title: "The game's own viewer", tabIndex: -1 });
  #step = 0;
  #isReady = false;

  constructor(place) {
    const frame = this.#frame;
    frame.sandbox = "allow-scripts";
    frame.src = byId("game").dataset.viewer;
    const loaded = new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
    place.replaceChildren(frame);
    Promise.all([fetch(`${location.pathname}/views`).then((response) => response.json()), loaded]).then(
      ([game]) => {
        this.#isReady = true;
        this.#tell(game);
        this.#tell({ step: this.#step });
      },
      () => place.replaceChildren(element("p", { className: "alert" }, "The game's viewer could not be loaded.")),
    );
  }

  show({ step }) {
    this.#step = step;
    this.#tell({ step });
  }

  // A sandboxed frame has no origin to name.
  #tell(news) {
    if (this.#isReady) this.#frame.contentWindow.postMessage(news, "*");
  }
}
