// The colours of sides and of pictures' shapes.

import { element } from "../dom.js";

const SIDE_COLORS = "red blue green yellow purple orange cyan pink lime brown navy teal maroon olive lavender gray".split(" ");

// `color` is a name, or a side's number. `drawing` is a picture, which may give the sides other colours.
export const colorName = (color, drawing) => (typeof color === "number" ? (drawing?.side_colors?.[color] ?? SIDE_COLORS[color]) : color);

export const cssColor = (color, drawing) => (color == null ? "none" : `var(--color-${CSS.escape(colorName(color, drawing))})`);

export function sideDot(side, drawing) {
  const dot = element("span", { className: "side-dot" });
  dot.style.background = cssColor(side, drawing);
  return dot;
}
