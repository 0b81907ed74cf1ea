// Behind a proxy, only the browser knows the address that people use.

for (const place of document.querySelectorAll("[data-origin]")) place.textContent = location.origin;
