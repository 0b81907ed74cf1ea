// The pieces, drawn on a square of 100. Each is filled shapes, back to front, and then lines of detail.

const BASE = "M27 78h46q5 0 5 5v5H22v-5q0-5 5-5z";
const dot = (x, y, radius) => `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;

const DRAWINGS = {
  p: {
    name: "pawn",
    shapes: ["M43 50c0 13-4 21-10 29h34c-6-8-10-16-10-29z", dot(50, 33, 12), "M39 44h22a4 4 0 0 1 0 8H39a4 4 0 0 1 0-8z", "M31 78h38q5 0 5 5v5H26v-5q0-5 5-5z"],
    details: "",
  },
  r: {
    name: "rook",
    shapes: ["M36 40 32 79h36l-4-39z", "M27 17h11v9h7v-9h10v9h7v-9h11v17l-8 8H35l-8-8z", BASE],
    details: "M38 42h24M37 77h26",
  },
  n: {
    name: "knight",
    shapes: ["M31 79c0-13 13-19 17-32-5 4-10 4-14 7-3 3-5 6-9 5-5-1-9-5-8-10 5-8 9-13 13-21 2-3 5-5 8-6l2-11 9 9c20 2 30 23 23 59z", BASE],
    details: "M37 33l1-1M23 50l1-1M56 29c9 6 12 20 10 38M37 77h28",
  },
  b: {
    name: "bishop",
    shapes: ["M42 64c0 6-3 10-8 15h32c-5-5-8-9-8-15z", "M50 20c10 8 18 17 18 27 0 6-3 10-7 13H39c-4-3-7-7-7-13 0-10 8-19 18-27z", dot(50, 15, 5), "M37 59h26a4 4 0 0 1 0 8H37a4 4 0 0 1 0-8z", BASE],
    details: "M56 34l-8 13M41 59h18M39 77h22",
  },
  q: {
    name: "queen",
    shapes: ["M30 69 15 32l18 19-1-29 13 26 5-31 5 31 13-26-1 29 18-19-15 37z", dot(15, 29, 4.5) + dot(32, 19, 4.5) + dot(50, 14, 4.5) + dot(68, 19, 4.5) + dot(85, 29, 4.5), "M30 68h40l-2 11H32z", BASE],
    details: "M35 68h30M36 77h28",
  },
  k: {
    name: "king",
    shapes: ["M47 7h6v7h7v6h-7v14h-6V20h-7v-6h7z", "M31 69c-5-9-14-14-14-24 0-13 21-17 33-2 12-15 33-11 33 2 0 10-9 15-14 24z", "M50 29c6 0 9 5 9 10 0 8-6 14-9 24-3-10-9-16-9-24 0-5 3-10 9-10z", "M30 68h40l-2 11H32z", BASE],
    details: "M35 68h30M36 77h28M42 45l8 17 8-17",
  },
};

// A piece is its FEN letter, in upper case for White.
export const sideOf = (piece) => (piece === piece.toUpperCase() ? 0 : 1);
export const pieceFor = (side, letter) => (side === 0 ? letter.toUpperCase() : letter.toLowerCase());
const colourOf = (piece) => ["white", "black"][sideOf(piece)];
export const kindOf = (piece) => DRAWINGS[piece.toLowerCase()].name;
export const nameOf = (piece) => `${colourOf(piece)} ${kindOf(piece)}`;

export function drawPiece(piece) {
  const { shapes, details } = DRAWINGS[piece.toLowerCase()];
  const paths = shapes.map((shape) => `<path d="${shape}"/>`).join("");
  return `<svg class="piece ${colourOf(piece)}" viewBox="0 0 100 100" aria-hidden="true">${paths}<path class="detail" d="${details}"/></svg>`;
}

export function pieceButton(piece, label, onclick) {
  const properties = { type: "button", ariaLabel: label, title: label, innerHTML: drawPiece(piece), onclick };
  return Object.assign(document.createElement("button"), properties);
}
