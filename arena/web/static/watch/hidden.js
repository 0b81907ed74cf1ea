import { byId } from "./dom.js";
import { spectate } from "./spectate.js";

spectate(({ turn }) => (byId("turn").textContent = turn));
