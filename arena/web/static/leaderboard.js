// Keeps the leaderboard fresh: the server pushes its HTML whenever it changes.

const standings = document.querySelector("#standings");
const connection = document.querySelector("#connection");
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

function rowTops() {
  const rows = [...standings.querySelectorAll("[data-entrant]")];
  return new Map(rows.map((row) => [row.dataset.entrant, { row, top: row.offsetTop }]));
}

function show(html) {
  const before = rowTops();
  standings.innerHTML = html;
  if (reducedMotion.matches) return;
  for (const [entrant, { row, top }] of rowTops()) {
    const earlier = before.get(entrant);
    if (earlier?.top === top) continue;
    const start = earlier ? { transform: `translateY(${earlier.top - top}px)` } : { opacity: 0 };
    row.animate([{ ...start, offset: 0 }], { duration: 250, easing: "ease-out" });
  }
}

function connect(retryMs = 500) {
  const socket = new WebSocket(location.origin.replace("http", "ws") + standings.dataset.feed);
  socket.onopen = () => {
    retryMs = 500;
    connection.textContent = "● Live";
    connection.classList.add("live");
  };
  socket.onmessage = (event) => show(event.data);
  socket.onclose = () => {
    connection.textContent = "Disconnected. Trying again…";
    connection.classList.remove("live");
    setTimeout(connect, retryMs, Math.min(2 * retryMs, 5000));
  };
}

for (const place of document.querySelectorAll("[data-origin]")) place.textContent = location.origin;
connect();
