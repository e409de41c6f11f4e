// Every page works without this. With it, work is handed in and its scorecard comes in place.
// An element with `data-live` and an id is replaced by its namesake in the newer page.
"use strict";

let turn = 0; // a reply to anything but the latest request is dropped

function show(html, keepMessages) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const old = document.getElementById(fresh.id);
    if (!old || (keepMessages && fresh.id === "messages")) continue;
    if (old.innerHTML !== fresh.innerHTML) old.replaceChildren(...fresh.childNodes);
  }
  watchQueue();
}

function watchQueue() {
  const waiting = document.querySelector("[data-queued]");
  if (!waiting) return;
  const mine = ++turn;
  setTimeout(async () => {
    const response = await fetch(location.href).catch(() => null);
    const html = response?.ok && (await response.text().catch(() => ""));
    if (mine !== turn) return;
    html ? show(html, true) : setTimeout(watchQueue, 3000);
  }, Number(waiting.dataset.queued));
}

async function handIn(form) {
  const complain = (text) => (form.querySelector("[role=alert]").textContent = text);
  const [input, button] = [form.elements.file, form.querySelector("button")];
  const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
  if (bytes > Number(form.dataset.mostBytes)) return complain(form.dataset.tooLarge);
  complain("");
  button.disabled = true;
  try {
    const options = { method: "POST", body: new FormData(form) };
    const response = await fetch(form.action, { ...options, headers: { "X-Requested-With": "fetch" } });
    if (response.ok) {
      turn++;
      form.reset();
      history.replaceState(null, "", response.url);
      show(await response.text());
      document.getElementById("messages").scrollIntoView({ block: "nearest" });
    } else {
      complain((await response.json()).error);
      if (response.status === 409) show(await (await fetch(location.href)).text(), true);
    }
  } catch {
    complain("Your work was not received. Check your connection, choose the file again, and retry.");
  }
  button.disabled = false;
}

for (const form of document.querySelectorAll("form.hand-in")) {
  const zone = form.querySelector(".drop");
  form.addEventListener("submit", (event) => (event.preventDefault(), handIn(form)));
  document.addEventListener("dragover", (event) => (event.preventDefault(), zone.classList.add("over")));
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (!event.dataTransfer.files.length) return;
    form.elements.file.files = event.dataTransfer.files;
    form.querySelector("button").focus();
  });
}

// What scrolls sideways on a phone must be reachable with a keyboard too.
for (const box of document.querySelectorAll(".scroll, .handout :is(table, .math)")) {
  if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
}
watchQueue();
