// A WebSocket of JSON messages that reconnects until it is hung up, and says so in the page's corner.

import { byId, say } from "./dom.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;

export class Line {
  #path;
  #handlers;
  #socket = null;
  #retry = null;
  #retryMs = FIRST_RETRY_MS;

  constructor(path, handlers) {
    this.#path = path;
    this.#handlers = handlers;
    this.#dial();
    // A socket can outlive its network by minutes without noticing.
    addEventListener("online", () => this.redial());
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  send(type, fields) {
    if (this.isOpen) this.#socket.send(JSON.stringify({ type, ...fields }));
  }

  redial() {
    if (!this.#socket) return;
    this.hangUp();
    this.#dial();
    this.#handlers.closed?.();
  }

  hangUp() {
    clearTimeout(this.#retry);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
    this.#report("");
  }

  #dial() {
    const socket = (this.#socket = new WebSocket(location.origin.replace("http", "ws") + this.#path));
    socket.onopen = () => {
      this.#report("● Live");
      this.#handlers.opened?.();
    };
    socket.onmessage = ({ data }) => {
      this.#retryMs = FIRST_RETRY_MS;
      this.#handlers.heard(JSON.parse(data));
    };
    socket.onclose = () => {
      this.#report("Disconnected. Trying again…");
      this.#retry = setTimeout(() => this.#dial(), this.#retryMs);
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
      this.#handlers.closed?.();
    };
  }

  #report(text) {
    say(byId("connection"), text);
    byId("connection").classList.toggle("live", this.isOpen);
  }
}
