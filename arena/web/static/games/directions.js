// Actions that are named for a direction, which a person plays with the arrow keys or a swipe.

export const DIRECTIONS = {
  __proto__: null,
  left: { x: -1, y: 0, arrow: "←" },
  up: { x: 0, y: -1, arrow: "↑" },
  down: { x: 0, y: 1, arrow: "↓" },
  right: { x: 1, y: 0, arrow: "→" },
};
const SWIPE_PIXELS = 24;

export const directionOf = (action) => DIRECTIONS[action.toLowerCase()];

export const directionOfKey = ({ key, ctrlKey, metaKey, altKey }) =>
  ctrlKey || metaKey || altKey ? undefined : /^Arrow(\w+)/.exec(key)?.[1].toLowerCase();

// Calls `steer` with a direction's name for each arrow key, and each swipe across `area`, while it is on the page.
export function listenForSteering(area, steer) {
  let [start, hasSwiped] = [null, false];
  area.classList.add("steered");
  area.dataset.countsTaps = "";
  area.onpointerdown = (event) => ([start, hasSwiped] = [event, false]);
  area.onpointermove = ({ clientX, clientY, buttons }) => {
    if (!start || !buttons || hasSwiped) return;
    const [across, down] = [clientX - start.clientX, clientY - start.clientY];
    hasSwiped = Math.hypot(across, down) > SWIPE_PIXELS;
    if (hasSwiped) steer(Math.abs(across) > Math.abs(down) ? (across < 0 ? "left" : "right") : down < 0 ? "up" : "down");
  };
  area.addEventListener("click", (event) => hasSwiped && event.stopPropagation(), { capture: true });
  addEventListener("keydown", function onKey(event) {
    if (!area.isConnected) return removeEventListener("keydown", onKey);
    const direction = directionOfKey(event);
    if (!direction || !area.offsetParent || event.target.closest("input, textarea, select, dialog")) return;
    event.preventDefault();
    // A held key would play as fast as the others answer.
    if (!event.repeat) steer(direction);
  });
}
