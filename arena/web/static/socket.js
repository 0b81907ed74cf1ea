// A WebSocket of JSON messages that reconnects until it is closed, and shows its state in the page's corner.

import { byId, say } from "./dom.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;
const ANSWER_MS = 3000;
const LONGEST_ANSWER_MS = 24000;

export class ReconnectingSocket {
  #path;
  #options;
  #socket = null;
  #timer = null;
  #retryMs = FIRST_RETRY_MS;
  #answerMs = ANSWER_MS;

  // The options are `onMessage`, and if need be `onOpen`, `onClose`, `quietMs` (the silence after which
  // the server is asked for a sign of life) and `status` (where to show the state, or null).
  constructor(path, options) {
    this.#options = { quietMs: 5000, status: byId("connection"), ...options };
    this.connect(path);
    for (const change of ["online", "offline"]) addEventListener(change, () => this.reconnect());
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  send(type, fields) {
    if (this.isOpen) this.#socket.send(JSON.stringify({ type, ...fields }));
  }

  // Replaces the connection without reporting a break.
  connect(path = this.#path) {
    this.#drop();
    this.#path = path;
    const socket = (this.#socket = new WebSocket(location.origin.replace("http", "ws") + path));
    this.#expectAnswer();
    socket.onopen = () => {
      this.#report("● Live");
      this.#expectAnswer();
      this.#options.onOpen?.();
      // Whatever else is slow to come, this is answered.
      this.send("ping");
    };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      this.#after(this.#options.quietMs, () => {
        this.send("ping");
        this.#expectAnswer();
      });
      if (message.type === "pong") return;
      [this.#retryMs, this.#answerMs] = [FIRST_RETRY_MS, ANSWER_MS];
      this.#options.onMessage(message);
    };
    socket.onclose = () => {
      // Spread out, so that a restart does not bring everyone back at once.
      this.#after(this.#retryMs * (0.5 + Math.random()), () => this.connect());
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
      this.#reportBreak();
    };
  }

  reconnect() {
    if (!this.#socket) return;
    this.connect();
    this.#reportBreak();
  }

  close() {
    this.#drop();
    this.#report("");
  }

  // A socket can outlive its network by minutes without closing. A slow network gets longer at each try.
  #expectAnswer() {
    this.#after(this.#answerMs, () => {
      this.#answerMs = Math.min(2 * this.#answerMs, LONGEST_ANSWER_MS);
      this.reconnect();
    });
  }

  #after(delay, act) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(act, delay);
  }

  #drop() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
  }

  #reportBreak() {
    this.#report("Disconnected. Trying again…");
    this.#options.onClose?.();
  }

  #report(text) {
    const { status } = this.#options;
    if (!status) return;
    say(status, text);
    status.classList.toggle("live", this.isOpen);
  }
}
