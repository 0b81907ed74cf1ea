// One game of the human's on screen, from its `start` to its `end`.

import { byId, element, say } from "../dom.js";
import { colorName } from "../games/colors.js";
import { Seats } from "../games/seats.js";
import { PastMoves } from "./past-moves.js";
import { storedValue } from "./stored-value.js";
import { describeEnding, describeVerdict, listOf } from "./wording.js";

const { league, account, board, marks } = byId("play").dataset;
const { Seat, Viewer } = await import(board);
const home = `/leagues/${encodeURIComponent(league)}`;
const seats = new Seats();
const savedNotes = storedValue("localStorage", `arena notes ${league} ${account}`);
const TITLE = document.title;

export class CurrentGame {
  ending = null;
  #socket;
  #seat;
  #side;
  #steps;
  #turn = null;
  // The latest turn, which outlasts `#turn` while its action is sealed.
  #lastTurn = null;
  #sealed = null;
  #awaited = [];
  #text = null;
  #picture = null;
  #hasBegun = false;
  #sent = null;
  #draw = null;
  // Whether the player has pressed for an offer that cannot be made yet.
  #askedWhyNot = false;
  #isAway = false;
  #past;

  constructor(start, socket) {
    const { game, players } = start;
    this.start = start;
    this.#socket = socket;
    this.#side = start.side_number;
    this.others = players.filter((_, side) => side !== this.#side);
    const about = `${game} ${start.side} ${this.others.map(({ name }) => name)}`;
    const notes = {
      read: () => (savedNotes.read()?.about === about ? savedNotes.read().notes : null),
      write: (notes) => savedNotes.write({ about, notes }),
    };
    const [place, controls] = [byId("board"), byId("controls")];
    controls.replaceChildren();
    this.#seat = new Seat({ place, controls, notes, side: this.#side, act: (action) => this.#act(action) });
    this.#introducePlayers();
    for (const clear of [seats.showPoints, seats.showOut, seats.showPlaces]) clear.call(seats, null);
    seats.setClocks(this.#mine(start.clock?.seconds));
    this.#past = new PastMoves(`${home}/games/${game}`, Viewer, this.#side, seats);
    byId("replay").href = `${home}/games/${game}`;
    this.resume(start);
  }

  // The game as the words for its ending need it.
  get summary() {
    return { ...this.ending, side: this.#side, names: this.start.players.map(({ name }) => name) };
  }

  // A challenge that has not begun, and so can be withdrawn.
  get isPending() {
    return !(this.start.ranked || this.start.tournament || this.#hasBegun);
  }

  // The board stays as it is, and an action is sent once the server has offered the turn again.
  suspend() {
    this.#isAway = true;
    seats.pauseClocks();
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
    if (type === "result" && message.number === this.#steps.length) {
      this.#steps.push({ observation: this.#lastTurn?.observation, ...message });
      this.#sealed = null;
      this.#setTurn(null);
    } else if (type === "error" && "number" in message) {
      this.#sent = null;
    } else if (type === "draw") {
      this.#askedWhyNot &&= message.why_not === this.#draw.why_not;
      this.#draw = message;
    } else if (type === "pause") {
      seats.pauseClocks();
    } else if (type === "clocks") {
      this.#setClocks(message);
    } else if (type === "turn" || type === "wait") {
      this.#hasBegun = true;
      this.#text = message.text ?? null;
      this.#sealed = message.sealed ?? null;
      this.#setPicture(message.picture ?? null);
      if (this.#text !== null) this.#past.follow(() => this.#show());
      if (type === "turn" && message.number === this.#turn?.number) this.#repeatTurn(message);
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
    seats.pauseClocks();
  }

  #introducePlayers() {
    const { players, tournament, ranked } = this.start;
    for (const [side, { name, kind, version }] of players.entries()) {
      const color = this.#picture && colorName(side, this.#picture);
      const mark = color === seats.names[side] ? null : (color ?? JSON.parse(marks)?.[side]);
      const clock = seats.part(side, "clock");
      if (side === this.#side) {
        const stakes = tournament ? "tournament" : ranked ? "ranked" : "unranked";
        const about = element("span", { className: "quiet", id: "side" }, `${mark ? `you are ${mark}` : this.start.side} · ${stakes}`);
        seats.part(side, "name").replaceChildren(element("span", { className: "own-name" }, name), " ", about);
        clock.ariaLabel = "Your clock";
      } else {
        const href = `${home}/${kind}s/${encodeURIComponent(name).replace(/^\.\.?$/, "$&:")}`;
        const tag = element("span", { className: "tag" }, version ? `v${version}` : kind);
        const about = element("span", { className: "quiet" }, mark ? `is ${mark}` : players.length > 2 ? seats.names[side] : "");
        seats.part(side, "name").replaceChildren(element("a", { href, target: "_blank" }, name), " ", tag, " ", about);
        clock.ariaLabel = players.length === 2 ? "Opponent's clock" : `${name}'s clock`;
      }
      clock.parentElement.classList.toggle("mine", side === this.#side);
    }
    seats.arrange(this.#side, this.#picture);
  }

  #setPicture(picture) {
    const isFirst = picture && !this.#picture;
    this.#picture = picture;
    if (!isFirst) return;
    this.#introducePlayers();
    // The game has its full height only now.
    requestAnimationFrame(() => byId("game").scrollIntoView({ block: "nearest" }));
  }

  // Values by side, of which only this player's is known.
  #mine(value) {
    return seats.names.map((_, side) => (side === this.#side ? value : null));
  }

  // Where there are secrets, the server tells only of this player's own clock.
  #setClocks({ seconds_left, clocks, awaited, delay_left }) {
    this.#awaited = this.ending ? [] : (awaited ?? (this.#turn ? [this.#side] : []));
    seats.setClocks(clocks ?? this.#mine(seconds_left), this.#awaited, delay_left);
  }

  #setTurn(turn) {
    this.#turn = turn;
    this.#lastTurn = turn ?? this.#lastTurn;
    this.#sent = null;
  }

  // A turn comes again after a reconnection, or because its action was refused.
  #repeatTurn({ refused }) {
    this.#turn.refused = refused;
    this.#send();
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
    const state = { steps: this.#steps, turn, text: this.#text, picture: this.#picture, sent: this.#sent, frames: this.#past.frames };
    const { hint, news, isWarning } = this.#seat.show(state);
    const refusal = turn?.refused && `That was refused: ${turn.refused}`;
    const sealed = this.#sealed !== null && `Your action is in: ${this.#sealed}`;
    say(byId("hint"), this.#isAway ? "Reconnecting…" : turn ? hint : this.#describeWait());
    say(byId("news"), refusal || sealed || (news ?? ""));
    byId("news").classList.toggle("urgent", Boolean(isWarning || refusal));
    byId("game").classList.toggle("my-turn", Boolean(turn));
    byId("board").inert = false;
    const isOffered = this.#showDraw();
    document.title = isOffered ? `Draw offered · ${TITLE}` : turn ? `Your turn · ${TITLE}` : TITLE;
  }

  #describeWait() {
    const awaited = this.#awaited.filter((side) => side !== this.#side).map((side) => this.start.players[side]);
    const named = this.others.length === 1 ? this.others : awaited;
    if (!this.others.length) return "Waiting for the game";
    return `Waiting for ${listOf(named.map(({ name }) => name)) || "the others"}${this.#hasBegun ? "" : " to join"}`;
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
    this.ending = ending;
    // The server empties the clock of a bot that crashes, which would pass for a loss on time.
    if (ending.score === null || ending.reason === "crash") seats.pauseClocks();
    else this.#setClocks(ending);
    savedNotes.write(null);
    this.#showDraw();
    byId("board").inert = true;
    byId("game").classList.remove("my-turn");
    byId("controls").replaceChildren();
    byId("replay").hidden = ending.score === null;
    byId("news").classList.remove("urgent");
    say(byId("replay"), ending.out ? "Watch the rest" : "Replay");
    say(byId("hint"), describeVerdict(this.summary));
    say(byId("news"), describeEnding(this.summary));
    seats.showPlaces(ending.places);
    if (ending.points) seats.showPoints(ending.points);
    if (ending.score === null || ending.out) this.#past.close();
    else this.#past.finish();
  }
}
