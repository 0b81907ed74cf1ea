// The player's input on a board, by mouse, touch or keyboard: moving a piece, or picking a square.

import { kindOf, pieceButton, pieceFor } from "./pieces.js";
import { around, castlingRook, endsOf, offset } from "./squares.js";

const DRAG_PIXELS = 4;
const DOUBLE_MS = 500;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class BoardInput {
  // Whether the latest move was dragged, so that the piece need not be shown making it.
  hasDragged = false;
  #board;
  #scene;
  #task = {};
  #selected = null;
  #aim = null;
  #tapped = null;
  #press = null;
  #chooser = null;
  #latest = {};

  constructor(board, side) {
    this.#board = board;
    this.#setTabStop(side === 0 ? "e2" : "e7");
    const { element } = board;
    element.toggleAttribute("data-counts-taps", true);
    element.onpointerdown = (event) => this.#down(event);
    element.onpointermove = (event) => this.#drag(event);
    element.onpointerup = (event) => this.#up(event);
    element.onpointercancel = () => this.#release();
    element.onpointerleave = (event) => event.pointerType !== "touch" && this.#aimAt(null);
    element.onkeydown = (event) => this.#key(event);
    // A click that no pointer made comes from the keyboard or a screen reader.
    element.onclick = ({ detail, target }) => detail === 0 && target.dataset.square && this.#choose(target.dataset.square);
    element.addEventListener("focusin", ({ target }) => {
      if (!target.dataset.square) return;
      this.#setTabStop(target.dataset.square);
      if (target.matches(":focus-visible")) this.#aimAt(target.dataset.square);
    });
  }

  // The task is `{moves, move}`, `{pick, hasWindow}`, or nothing.
  show(scene, task = {}) {
    this.#scene = scene;
    this.#task = task;
    if (!this.#movesFrom(this.#selected).length) this.#selected = null;
    if (!task.hasWindow) this.#tapped = null;
    if (!task.moves) this.#closeChooser();
    this.#draw();
  }

  #draw() {
    const { moves = [], hasWindow, pick } = this.#task;
    const aim = this.#tapped ?? this.#aim;
    const marks = {
      ...this.#scene.marks,
      movable: moves.map((move) => endsOf(move)[0]),
      selected: [this.#selected],
      target: this.#movesFrom(this.#selected).flatMap((move) => this.#targetsOf(move)),
      aimed: hasWindow && aim ? around(aim) : [],
      tapped: [this.#tapped],
    };
    this.#board.element.classList.toggle("picking", Boolean(pick));
    this.#board.draw({ ...this.#scene, marks });
  }

  #movesFrom(square) {
    return (this.#task.moves ?? []).filter((move) => endsOf(move)[0] === square);
  }

  // A king castles on being put on its rook too.
  #targetsOf(move) {
    return [endsOf(move)[1], castlingRook(this.#scene.position, move)].filter(Boolean);
  }

  #movesTo(square) {
    return this.#movesFrom(this.#selected).filter((move) => this.#targetsOf(move).includes(square));
  }

  #setTabStop(stop) {
    for (const [square, cell] of this.#board.cells) cell.tabIndex = square === stop ? 0 : -1;
  }

  #aimAt(square) {
    if (square === this.#aim) return;
    this.#aim = square;
    if (this.#task.hasWindow) this.#draw();
  }

  #noteTap(square) {
    this.#latest = { square, at: performance.now() };
  }

  // The second half of a double tap neither picks a square nor puts a piece down. It may lift one, as quick play does.
  #choose(square, { isDrag = false } = {}) {
    const isDouble = square === this.#latest.square && performance.now() - this.#latest.at < DOUBLE_MS;
    if (isDouble && (this.#task.pick || square === this.#selected)) return;
    if (this.#task.pick || this.#task.moves) this.#noteTap(square);
    if (this.#task.pick) return this.#task.pick(square);
    const moves = this.#movesTo(square);
    const promotions = moves.filter((move) => move[4]);
    const canLift = !moves.length && !isDrag && square !== this.#selected && this.#movesFrom(square).length;
    this.#selected = canLift ? square : null;
    this.hasDragged = isDrag;
    this.#draw();
    if (promotions.length) this.#askPromotion(promotions[0].slice(0, 4));
    else if (moves.length) this.#task.move(moves[0]);
  }

  #down(event) {
    if (event.button !== 0 || !event.isPrimary || this.#chooser) return;
    const square = this.#board.squareAt(event);
    this.#press = { square, x: event.clientX, y: event.clientY, piece: null, isDrag: false, isLift: false };
    if (!this.#movesFrom(square).length || this.#movesTo(square).length) return;
    Object.assign(this.#press, { piece: this.#board.cells.get(square).firstChild, isLift: square !== this.#selected });
    this.#board.element.setPointerCapture(event.pointerId);
    if (this.#press.isLift) this.#noteTap(square);
    this.#selected = square;
    this.#draw();
  }

  #drag(event) {
    if (event.pointerType !== "touch") this.#aimAt(this.#board.squareAt(event));
    const press = this.#press;
    if (!press?.piece || !event.isPrimary) return;
    press.isDrag ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS;
    if (!press.isDrag) return;
    const home = this.#board.cells.get(press.square).getBoundingClientRect();
    press.piece.classList.add("dragged");
    press.piece.style.translate = `${event.clientX - home.x - home.width / 2}px ${event.clientY - home.y - home.height / 2}px`;
  }

  #up(event) {
    const press = event.isPrimary && this.#release();
    if (!press) return;
    const square = this.#board.squareAt(event);
    if (square !== press.square) {
      if (press.piece) this.#choose(square, { isDrag: true });
    } else if (this.#task.hasWindow && event.pointerType === "touch") {
      // A finger cannot hover, so its first tap shows the window and its second picks it.
      const isConfirmed = square === this.#tapped;
      this.#tapped = isConfirmed ? null : square;
      this.#draw();
      if (isConfirmed) this.#choose(square);
    } else if (square && !press.isLift) {
      this.#choose(square);
    }
  }

  #release() {
    const press = this.#press;
    this.#press = null;
    press?.piece?.classList.remove("dragged");
    press?.piece?.style.removeProperty("translate");
    return press;
  }

  #key(event) {
    const { square } = event.target.dataset;
    if (event.key === "Escape") {
      this.#selected = null;
      this.#closeChooser();
      this.#draw();
    } else if (square && ARROWS[event.key] && !event.altKey) {
      event.preventDefault();
      const [files, ranks] = ARROWS[event.key].map((step) => (this.#board.near === 0 ? step : -step));
      this.#board.cells.get(offset(square, files, ranks))?.focus({ focusVisible: true });
    }
  }

  #askPromotion(move) {
    const buttons = [..."qrbn"].map((letter) =>
      pieceButton(pieceFor(this.#board.near, letter), `Promote to ${kindOf(letter)}`, () => this.#task.move(move + letter)),
    );
    const chooser = Object.assign(document.createElement("div"), { className: "promotion", role: "group", ariaLabel: "Promotion" });
    // The tap that opened the chooser ends in a click on whatever is now under the finger.
    let isArmed = false;
    chooser.onpointerdown = () => (isArmed = true);
    chooser.addEventListener("click", (event) => {
      if (event.detail > 0 && !isArmed) event.stopPropagation();
      else if (event.target === chooser) this.#closeChooser();
    }, { capture: true });
    chooser.append(...buttons);
    this.#board.element.append((this.#chooser = chooser));
    // A double tap must not choose the piece too, so the page guards the spot as it does for a button.
    this.#board.element.toggleAttribute("data-counts-taps", false);
    buttons[0].focus();
  }

  #closeChooser() {
    if (this.#chooser?.contains(document.activeElement)) this.#board.element.querySelector("[tabindex='0']").focus();
    this.#chooser?.remove();
    this.#chooser = null;
    this.#board.element.toggleAttribute("data-counts-taps", true);
  }
}
