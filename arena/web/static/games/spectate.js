// Follows the game of this page until it ends, and then loads its replay.

import { byId } from "../dom.js";
import { ReconnectingSocket } from "../socket.js";

// `onPause` is called whenever the game's time may have stopped.
export function spectate(onMessage, { onPause = () => {}, ...options } = {}) {
  function finish(hasResult) {
    socket.close();
    onPause();
    if (hasResult) {
      if (!location.hash) history.replaceState(null, "", "#step=last");
      location.reload();
    } else {
      byId("caption").textContent = "This game was called off. It has no result and no replay.";
    }
  }

  const socket = new ReconnectingSocket(`${location.pathname}/live`, {
    ...options,
    onMessage(message) {
      if (message.type === "end") finish(message.has_result);
      else if (message.type === "pause") onPause();
      else onMessage(message);
    },
    async onClose() {
      onPause();
      // A socket that is refused does not say why.
      const response = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
      if (response?.status === 404) finish(false);
    },
  });
}
