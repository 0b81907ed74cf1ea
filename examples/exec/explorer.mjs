// Plays any game, choosing among the actions that it has used least. It needs nothing but Node.js.

import { createInterface } from "node:readline";

const uses = new Map();
const usesOf = (action) => uses.get(action) ?? 0;
const count = ({ action }) => uses.set(action, usesOf(action) + 1);
const send = (message) => console.log(JSON.stringify(message));

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (message.type === "start") {
    message.steps.forEach(count); // empty unless the game is being resumed
    send({ type: "ready" });
  } else if (message.type === "turn") {
    const actions = message.actions ?? [message.default];
    const fewest = Math.min(...actions.map(usesOf));
    const fresh = actions.filter((action) => usesOf(action) === fewest);
    send({ type: "act", number: message.number, action: fresh[Math.floor(Math.random() * fresh.length)] });
  } else if (message.type === "result") {
    count(message);
  } else if (message.type === "end") {
    console.error(`I tried ${uses.size} different actions.`);
  }
}
