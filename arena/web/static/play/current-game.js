// One game of the human's on screen, from its `start` to its `end`.

import { Clock } from "../games/clock.js";
import { byId, say } from "../dom.js";
import { PastMoves } from "./past-moves.js";
import { storedValue } from "./stored-value.js";
import { VERDICTS, describeEnding } from "./wording.js";

const { league, account, board, sides, marks } = byId("play").dataset;
const { Seat, Viewer } = await import(board);
const home = `/leagues/${encodeURIComponent(league)}`;
const [theirClock, myClock] = [".far", ".near"].map((seat) => new Clock(document.querySelector(`${seat} .clock`)));
const savedNotes = storedValue("localStorage", `arena notes ${league} ${account}`);
const TITLE = document.title;

export class CurrentGame {
  ending = null;
  #socket;
  #seat;
  #side;
  #steps;
  #turn = null;
  #text = null;
  #hasBegun = false;
  #sent = null;
  #draw = null;
  // Whether the player has pressed for an offer that cannot be made yet.
  #askedWhyNot = false;
  #isAway = false;
  #past;

  constructor(start, socket) {
    const { game, opponent } = start;
    this.start = start;
    this.#socket = socket;
    this.#side = JSON.parse(sides).indexOf(start.side);
    const about = `${game} ${start.side} ${opponent.name}`;
    const notes = {
      read: () => (savedNotes.read()?.about === about ? savedNotes.read().notes : null),
      write: (notes) => savedNotes.write({ about, notes }),
    };
    const [place, controls] = [byId("board"), byId("controls")];
    controls.replaceChildren();
    this.#seat = new Seat({ place, controls, notes, side: this.#side, act: (action) => this.#act(action) });
    byId("opponent").textContent = opponent.name;
    byId("opponent").href = `${home}/${opponent.kind}s/${encodeURIComponent(opponent.name).replace(/^\.\.?$/, "$&:")}`;
    byId("opponent").target = "_blank";
    byId("opponent-kind").textContent = opponent.version ? `v${opponent.version}` : opponent.kind;
    const [mine, theirs] = [this.#side, 1 - this.#side].map((side) => JSON.parse(marks)?.[side]);
    const stakes = start.tournament ? "tournament" : start.ranked ? "ranked" : "unranked";
    byId("side").textContent = `${mine ? `you are ${mine}` : start.side} · ${stakes}`;
    byId("opponent-mark").textContent = theirs ? `is ${theirs}` : "";
    this.#past = new PastMoves(`${home}/games/${game}`, Viewer, this.#side);
    byId("replay").href = `${home}/games/${game}`;
    myClock.set(start.clock?.seconds);
    theirClock.set(null);
    this.resume(start);
  }

  // A challenge that has not begun, and so can be withdrawn.
  get isPending() {
    return !(this.start.ranked || this.start.tournament || this.#hasBegun);
  }

  // The board stays as it is, and an action is sent once the server has offered the turn again.
  suspend() {
    this.#isAway = true;
    this.#pauseClocks();
    this.#show();
  }

  resume(start) {
    this.#isAway = false;
    this.#steps = start.steps;
    this.#hasBegun ||= start.steps.length > 0;
    if (this.#turn?.number !== start.steps.length) this.#setTurn(null);
    this.#show();
  }

  receive(message) {
    const { type } = message;
    if (type === "end") return this.#end(message);
    if (type === "result" && message.number === this.#turn?.number) {
      this.#steps.push({ ...message, observation: this.#turn.observation });
      this.#setTurn(null);
    } else if (type === "error" && "number" in message) {
      this.#sent = null;
    } else if (type === "draw") {
      this.#askedWhyNot &&= message.why_not === this.#draw.why_not;
      this.#draw = message;
    } else if (type === "pause") {
      this.#pauseClocks();
    } else if (type === "clocks") {
      this.#setClocks(message);
    } else if (type === "turn" || type === "wait") {
      this.#hasBegun = true;
      this.#text = message.text ?? null;
      if (this.#text !== null) this.#past.follow(() => this.#show());
      if (type === "turn" && message.number === this.#turn?.number) this.#send();
      else this.#setTurn(type === "turn" ? message : null);
      this.#setClocks(message);
    }
    this.#show();
  }

  negotiateDraw(verb) {
    if (this.#isAway) return say(byId("draw-news"), "You are not connected. Try again in a moment.");
    this.#askedWhyNot = verb === "offer" && Boolean(this.#draw.why_not);
    if (this.#askedWhyNot) this.#show();
    else this.#socket.send("draw", { game: this.start.game, verb });
  }

  close() {
    this.#past.close();
    this.#pauseClocks();
  }

  #setClocks({ seconds_left, opponent_seconds_left }) {
    myClock.set(seconds_left, !this.ending && Boolean(this.#turn));
    theirClock.set(opponent_seconds_left, !this.ending && !this.#turn);
  }

  #pauseClocks() {
    myClock.pause();
    theirClock.pause();
  }

  #setTurn(turn) {
    this.#turn = turn;
    this.#sent = null;
  }

  #act(action) {
    if (!this.#turn || this.#sent !== null || this.ending) return;
    this.#sent = action;
    if (!this.#isAway) this.#send();
    this.#show();
  }

  #send() {
    if (this.#sent !== null) this.#socket.send("act", { game: this.start.game, number: this.#turn.number, action: this.#sent });
  }

  #show() {
    const turn = this.#turn;
    const { hint, news, isWarning } = this.#seat.show({ steps: this.#steps, turn, text: this.#text, sent: this.#sent, frames: this.#past.frames });
    const { name } = this.start.opponent;
    const idle = this.#hasBegun ? `Waiting for ${name}` : `Waiting for ${name} to join`;
    say(byId("hint"), this.#isAway ? "Reconnecting…" : turn ? hint : idle);
    say(byId("news"), news ?? "");
    byId("news").classList.toggle("urgent", Boolean(isWarning));
    byId("game").classList.toggle("my-turn", Boolean(turn));
    byId("board").inert = false;
    const isOffered = this.#showDraw();
    document.title = isOffered ? `Draw offered · ${TITLE}` : turn ? `Your turn · ${TITLE}` : TITLE;
  }

  // Returns whether an offer awaits this player.
  #showDraw() {
    const { side, opponent } = this.start;
    const draw = this.ending ? null : this.#draw;
    const isMine = draw?.offered_by === side;
    const isTheirs = Boolean(draw?.offered_by) && !isMine;
    const isDeclined = Boolean(draw?.declined_by) && draw.declined_by !== side;
    const button = byId("offer-draw");
    button.hidden = !draw || isTheirs;
    button.disabled = isMine;
    // It can still be pressed, to learn why not.
    button.classList.toggle("unavailable", Boolean(draw?.why_not));
    byId("draw-answers").hidden = !isTheirs;
    const words = isTheirs ? `${opponent.name} offers a draw.` : isMine ? "You have offered a draw." : isDeclined ? `${opponent.name} declined the draw.` : "";
    say(byId("draw-news"), draw && this.#askedWhyNot && !isTheirs ? draw.why_not : words);
    return isTheirs;
  }

  // The board is left as it stands until the last position has been fetched.
  #end(ending) {
    const { opponent } = this.start;
    this.ending = ending;
    // The server empties the clock of a bot that crashes, which would pass for a loss on time.
    if (ending.score === null || ending.reason === "crash") this.#pauseClocks();
    else this.#setClocks(ending);
    savedNotes.write(null);
    this.#showDraw();
    byId("board").inert = true;
    byId("game").classList.remove("my-turn");
    byId("controls").replaceChildren();
    byId("replay").hidden = ending.score === null;
    byId("news").classList.remove("urgent");
    say(byId("hint"), VERDICTS.get(ending.score));
    say(byId("news"), describeEnding(ending, opponent.name));
    if (ending.score === null) this.#past.close();
    else this.#past.finish();
  }
}
