// A player's clock on the page.

const LOW_SECONDS = 10;
// A page with clocks checks its connection this often, since they run on until it knows of a break.
export const CLOCK_QUIET_MS = 1500;

function reading(seconds) {
  const whole = Math.floor(seconds);
  const twoDigits = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  const start = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${twoDigits(minutes % 60)}`;
  const tenths = seconds < LOW_SECONDS ? `.${Math.floor(10 * (seconds - whole))}` : "";
  return `${start}:${twoDigits(whole % 60)}${tenths}`;
}

export class Clock {
  #face;
  #ticker = null;

  constructor(face) {
    this.#face = face;
  }

  // With no seconds there is no clock to show. It does not run down until the turn's delay is over.
  set(seconds, isRunning = false, delayLeft = 0) {
    this.stop();
    this.#face.hidden = seconds == null;
    if (seconds == null) return;
    const began = performance.now();
    const tick = () => {
      const used = isRunning ? Math.max(0, (performance.now() - began) / 1000 - delayLeft) : 0;
      const left = Math.max(0, seconds - used);
      this.#face.textContent = reading(left);
      this.#face.classList.toggle("low", left < LOW_SECONDS);
    };
    tick();
    this.#face.classList.toggle("running", isRunning);
    if (isRunning) this.#ticker = setInterval(tick, 100);
  }

  stop() {
    clearInterval(this.#ticker);
    this.#face.classList.remove("running", "paused");
  }

  // For when the server's time stands still, or the page cannot know whether it does.
  pause() {
    this.stop();
    this.#face.classList.add("paused");
  }
}
