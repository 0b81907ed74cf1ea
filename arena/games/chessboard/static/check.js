// Finds a king that is in check.

import { sideOf } from "./pieces.js";
import { fileOf, pathOf, rankOf } from "./squares.js";

function attacks(position, from, to) {
  const piece = position.get(from);
  const [files, ahead] = [Math.abs(fileOf(to) - fileOf(from)), rankOf(to) - rankOf(from)];
  const ranks = Math.abs(ahead);
  const [isStraight, isDiagonal] = [!files || !ranks, files === ranks];
  const reaches = {
    p: files === 1 && ahead === (sideOf(piece) === 0 ? 1 : -1),
    n: files * ranks === 2,
    b: isDiagonal,
    r: isStraight,
    q: isStraight || isDiagonal,
  }[piece.toLowerCase()];
  return reaches && pathOf(from + to).every((square) => square === to || !position.has(square));
}

// The squares of the kings in check, of which there is one at most.
export function checkedKings(position) {
  const pieces = [...position];
  const isAttacked = ([square, king]) => pieces.some(([from, piece]) => sideOf(piece) !== sideOf(king) && attacks(position, from, square));
  return pieces.filter(([, piece]) => piece.toLowerCase() === "k").filter(isAttacked).map(([square]) => square);
}
