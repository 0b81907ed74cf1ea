// Shows the outcome of a submission's check as soon as there is one.

const EVERY_MS = 2000;

async function look() {
  try {
    const reply = await fetch(location.href);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.ok && !page.querySelector(".tag.checking")) return location.reload();
    if (reply.ok) document.getElementById("verdict").textContent = page.getElementById("verdict").textContent;
  } catch {
    // The server is away for the moment.
  }
  setTimeout(look, EVERY_MS);
}

setTimeout(look, EVERY_MS);
