// Makes a double tap, click or key press count once, whatever its first half puts in the second's way.

import { element } from "../dom.js";

const DOUBLE_MS = 500;
const [FINGER_PIXELS, MOUSE_PIXELS] = [40, 16];
// `data-counts-taps` marks a board that tells a double tap from quick play by itself.
const EXEMPT = "input, select, label, [data-counts-taps], .tap-cover";

// The spot is covered for a moment. An open dialog is above everything else, so each gets a cover of its own.
function cover({ clientX, clientY }, size) {
  for (const layer of document.querySelectorAll("body, dialog")) {
    // It takes no focus, and has a click of its own, or a phone would give the tap to the nearest button.
    const made = element("div", { className: "tap-cover", onmousedown: () => false, onclick: () => false });
    Object.assign(made.style, { left: `${clientX}px`, top: `${clientY}px`, width: `${size}px` });
    layer.append(made);
    setTimeout(() => made.remove(), DOUBLE_MS);
  }
}

export function countDoubleTapsOnce() {
  let size = FINGER_PIXELS;
  let pressedAt = -Infinity;
  // The control that was pressed last, and the one to which it gave the focus.
  let pressed = [];

  function onClick(event) {
    if (event.detail > 0) return event.target.closest(EXEMPT) || cover(event, size);
    // A click that no pointer made comes from the keyboard or a screen reader.
    const isRepeat = event.timeStamp - pressedAt < DOUBLE_MS && pressed.includes(event.target);
    pressedAt = event.timeStamp;
    if (!isRepeat) return;
    event.preventDefault();
    event.stopPropagation();
  }

  // Not every browser says on a click what made it.
  addEventListener("pointerdown", ({ pointerType }) => (size = pointerType === "mouse" ? MOUSE_PIXELS : FINGER_PIXELS));
  addEventListener("click", onClick, { capture: true });
  addEventListener("click", ({ target }) => (pressed = [target, document.activeElement]));
  addEventListener("keydown", ({ key }) => key === "Enter" || key === " " || (pressedAt = -Infinity), { capture: true });
}
