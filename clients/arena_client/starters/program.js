// A bot that speaks JSON lines. One process plays one game. Log with console.error only.

function choose(observation, actions) {
  return actions[Math.floor(Math.random() * actions.length)];
}

function send(message) {
  console.log(JSON.stringify(message));
}

function receive(message) {
  if (message.type === "start") {
    // In a resumed game, message.steps holds what you have seen and done so far.
    send({ type: "ready" });
  } else if (message.type === "turn") {
    // A turn without a list takes any string or JSON, and has a default.
    const actions = message.actions ?? [message.default];
    send({ type: "act", number: message.number, action: choose(message.observation, actions) });
  }
}

// import() works in both CommonJS and ES modules.
import("node:readline").then(({ createInterface }) => {
  createInterface({ input: process.stdin }).on("line", (line) => receive(JSON.parse(line)));
});
