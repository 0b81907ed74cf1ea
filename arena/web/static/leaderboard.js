// Keeps the leaderboard fresh. The server searches and filters, and pushes the lines of HTML that change.

import { morph } from "./morph.js";

const scene = document.querySelector("#scene");
const filters = document.querySelector("#filters");
const connection = document.querySelector("#connection");
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const TYPING_PAUSE_MS = 120;

let socket, timer;

const rowTops = () => new Map([...scene.querySelectorAll("tbody tr")].map((row) => [row, row.offsetTop]));

function show(html) {
  const before = rowTops();
  morph(scene, html);
  if (reducedMotion.matches) return;
  for (const [row, top] of rowTops()) {
    if (before.get(row) === top) continue;
    const start = before.has(row) ? { transform: `translateY(${before.get(row) - top}px)` } : { opacity: 0 };
    row.animate([{ ...start, offset: 0 }], { duration: 250, easing: "ease-out" });
  }
}

function connect(retryMs = 500) {
  if (socket) {
    socket.onmessage = socket.onclose = null;
    socket.close();
  }
  let lines = [];
  socket = new WebSocket(location.origin.replace("http", "ws") + scene.dataset.feed + location.search);
  socket.onmessage = (event) => {
    lines = JSON.parse(event.data).flatMap((part) => (typeof part === "string" ? part : lines.slice(...part)));
    show(lines.join("\n"));
    retryMs = 500;
    if (!connection.classList.contains("live")) connection.textContent = "● Live";
    connection.classList.add("live");
  };
  socket.onclose = () => {
    connection.textContent = "Disconnected. Trying again…";
    connection.classList.remove("live");
    // Spread out, so that a restart does not bring everyone back at once.
    connectAfter(retryMs * (0.5 + Math.random()), Math.min(2 * retryMs, 4000));
  };
}

function connectAfter(delayMs, retryMs) {
  clearTimeout(timer);
  timer = setTimeout(connect, delayMs, retryMs);
}

function filter(event) {
  event.preventDefault();
  const url = new URL(location.pathname, location.origin);
  url.search = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
  history.replaceState(null, "", url);
  connectAfter(TYPING_PAUSE_MS);
}

filters.addEventListener("input", filter);
filters.addEventListener("submit", filter);
filters.querySelector("button").remove();
connect();
