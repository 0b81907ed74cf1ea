// Squares are names such as "e4", moves are UCI, and a position is a Map from square to piece.

import { pieceFor, sideOf } from "./pieces.js";

const FILES = "abcdefgh";

export const SQUARES = [..."87654321"].flatMap((rank) => [...FILES].map((file) => file + rank));
export const fileOf = (square) => FILES.indexOf(square[0]);
export const rankOf = (square) => square[1] - 1;
export const endsOf = (move) => (move && move !== "pass" ? [move.slice(0, 2), move.slice(2, 4)] : []);

export function offset(square, files, ranks) {
  const name = `${FILES[fileOf(square) + files]}${rankOf(square) + ranks + 1}`;
  return SQUARES.includes(name) ? name : null;
}

export function around(centre) {
  return [-1, 0, 1].flatMap((files) => [-1, 0, 1].map((ranks) => offset(centre, files, ranks))).filter(Boolean);
}

// The squares that a move crosses and the one it ends on. A knight crosses none.
export function pathOf(move) {
  const [from, to] = endsOf(move);
  const [files, ranks] = [fileOf(to) - fileOf(from), rankOf(to) - rankOf(from)];
  if (Math.abs(files * ranks) === 2) return [to];
  const length = Math.max(Math.abs(files), Math.abs(ranks));
  return Array.from({ length }, (_, index) => offset(from, (files / length) * (index + 1), (ranks / length) * (index + 1)));
}

// From 64 letters and dots, top rank first.
export function fromDiagram(text) {
  const cells = [...text.replace(/[\s/]/g, "")];
  return new Map(cells.map((piece, index) => [SQUARES[index], piece]).filter(([, piece]) => piece !== "."));
}

export const fromFen = (fen) => fromDiagram(fen.split(" ")[0].replace(/\d/g, (run) => ".".repeat(run)));
export const startPosition = () => fromFen("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR");

// The rook's square, if the move castles. That is written as the king's two steps, or as the king onto its rook.
export function castlingRook(position, move) {
  const [from, to] = endsOf(move);
  const piece = position.get(from);
  if (piece?.toLowerCase() !== "k") return null;
  if (position.get(to) === pieceFor(sideOf(piece), "r")) return to;
  return Math.abs(fileOf(to) - fileOf(from)) === 2 ? (to > from ? "h" : "a") + to[1] : null;
}

// Knows of castling and promotion, and leaves a pawn taken en passant to the caller.
export function makeMove(position, move) {
  const [from, to] = endsOf(move);
  const [piece, rook] = [position.get(from), castlingRook(position, move)];
  position.delete(from);
  if (!rook) return void position.set(to, move[4] ? pieceFor(sideOf(piece), move[4]) : piece);
  position.delete(rook);
  const [kingFile, rookFile] = rook > from ? "gf" : "cd";
  position.set(kingFile + to[1], piece).set(rookFile + to[1], pieceFor(sideOf(piece), "r"));
}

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
