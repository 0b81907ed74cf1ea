// Follows the game of this page until it ends, and then loads its replay.

import { byId } from "./dom.js";
import { Line } from "./line.js";

export function spectate(heard, stopped = () => {}) {
  function finish(hasResult) {
    line.hangUp();
    stopped();
    if (hasResult) {
      if (!location.hash) history.replaceState(null, "", "#step=last");
      location.reload();
    } else {
      byId("caption").textContent = "This game was called off. It has no result and no replay.";
    }
  }

  const line = new Line(`${location.pathname}/live`, {
    heard: (message) => (message.type === "end" ? finish(message.has_result) : heard(message)),
    // A socket that is refused does not say why.
    async closed() {
      const response = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
      if (response?.status === 404) finish(false);
    },
  });
}
