// Keeps a league's welcome folded for whoever has folded it.

const welcome = document.getElementById("welcome");
const key = `arena folded ${welcome.dataset.league}`;
try {
  if (localStorage.getItem(key)) welcome.open = false;
  welcome.querySelector("summary").addEventListener("click", () => {
    if (welcome.open) localStorage.setItem(key, "true");
    else localStorage.removeItem(key);
  });
} catch {
  // The browser keeps nothing for this site.
}
