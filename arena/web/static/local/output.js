// Keeps what the bots printed in line with the step that the replay shows.

import { byId } from "../dom.js";

const [game, output] = [byId("game"), byId("output")];
const blocks = [...output.children];

function follow() {
  const step = Number(game.dataset.step);
  for (const block of blocks) block.ariaCurrent = Number(block.dataset.step) === step ? "step" : null;
  const shown = output.querySelector("[aria-current]") ?? blocks.findLast((block) => block.dataset.step < step);
  output.scrollTop = shown ? shown.offsetTop - output.clientHeight / 4 : 0;
}

new MutationObserver(follow).observe(game, { attributeFilter: ["data-step"] });
follow();
