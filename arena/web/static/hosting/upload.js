// Sends a form of files with a bar of progress. Without this script the form works too.

import { element } from "../dom.js";

// The server leaves these out anyway, and they are often most of a folder.
const CLUTTER = /(^|\/)(\.git|\.venv|\.tox|__pycache__|\.\w+_cache)\//;

const form = document.querySelector("form[data-upload]");
const line = form?.querySelector(".upload");
const folder = form?.elements.folder;
const megabytes = (bytes) => (bytes / 2 ** 20).toFixed(1);

function wanted(files) {
  const markers = files.map((file) => file.webkitRelativePath).filter((path) => /\/.+\/pyvenv\.cfg$/.test(path));
  const environments = markers.map((path) => path.slice(0, -"pyvenv.cfg".length));
  return files.filter(
    ({ webkitRelativePath: path }) => !CLUTTER.test(path) && !environments.some((each) => path.startsWith(each)),
  );
}

function setBusy(isBusy) {
  line.hidden = !isBusy;
  for (const button of form.querySelectorAll("button")) button.disabled = isBusy;
}

const complain = (text) => line.after(element("p", { className: "alert", role: "alert" }, text));

function showProgress({ loaded, total }) {
  Object.assign(line.querySelector("progress"), { max: total, value: loaded });
  line.querySelector("span").textContent =
    loaded < total ? `Sent ${megabytes(loaded)} of ${megabytes(total)} MB` : "Sent. The server is storing it.";
}

function showAnswer({ status, response: page, responseURL }) {
  if (status !== 200) {
    const why = page?.querySelector(".alert, .empty h1")?.textContent;
    return complain(why ?? `The upload failed (HTTP ${status}). It may be too large for the server's proxy.`);
  }
  const outcome = page.getElementById("outcome");
  if (!outcome) return location.assign(responseURL);
  document.getElementById("outcome").replaceWith(outcome);
  outcome.scrollIntoView();
}

form?.addEventListener("submit", (event) => {
  event.preventDefault();
  const data = new FormData(form, event.submitter);
  // The page stays, and its buttons are off until the answer comes, so sending it again is meant.
  data.delete("form-key");
  data.delete("folder");
  for (const file of wanted([...(folder?.files ?? [])])) data.append("folder", file, file.webkitRelativePath);
  form.querySelector(".alert")?.remove();
  setBusy(true);
  // fetch cannot tell how much it has sent.
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "document";
  request.upload.onprogress = showProgress;
  request.onload = () => showAnswer(request);
  request.onerror = () => complain("The upload was cut off. Send it again.");
  request.onloadend = () => setBusy(false);
  request.send(data);
});

// A file and a folder cannot both be sent.
form?.addEventListener("change", ({ target }) => {
  if (folder && target.type === "file") form.elements[target.name === "file" ? "folder" : "file"].value = "";
});
