// The marking page works without this. With it, keys tick the rubric and the next answer comes in
// place. An element's `data-key` is its shortcut. The page moves on only once the mark is stored.
"use strict";
(() => {
  const RENEW_MS = 45_000; // well within the server's lease
  const AWAY_MS = 15 * 60_000;
  const desk = () => document.getElementById("marking");
  const judgement = () => document.getElementById("judgement");
  const shortcuts = document.getElementById("shortcuts");
  let lastActive = Date.now();

  function showTotal() {
    const form = judgement();
    if (!form) return;
    const ticked = [...form.querySelectorAll("[name=tick]:checked")];
    const sum = ticked.reduce((all, box) => all + Number(box.dataset.points), Number(form.dataset.start));
    const byRubric = Math.min(Math.max(sum, 0), Number(form.dataset.most));
    const typed = form.elements.points.value.trim().replace(",", ".");
    const total = typed ? Number(typed) : ticked.length || form.elements.none?.checked ? byRubric : NaN;
    form.querySelector("output b").textContent = Number.isFinite(total) ? Number(total.toFixed(6)) : "–";
  }

  function prepare() {
    showTotal();
    for (const box of document.querySelectorAll(".written :is(p, ul, ol, table, .formula)")) {
      if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    }
  }

  function show(fresh) {
    const same = fresh.dataset.url === desk().dataset.url;
    for (const open of desk().querySelectorAll("details[id][open]")) {
      fresh.querySelector(`#${open.id}`)?.setAttribute("open", "");
    }
    desk().replaceWith(fresh);
    history.replaceState(null, "", fresh.dataset.url);
    prepare();
    document.getElementById("whose").focus({ preventScroll: true });
    const problem = fresh.querySelector("[role=alert]:not(:empty)");
    if (problem) problem.scrollIntoView({ block: "nearest" });
    else if (!same) scrollTo(0, 0);
    const said = [...fresh.querySelectorAll(".said, [role=alert]")].map((one) => one.textContent);
    document.getElementById("spoken").textContent = said.join(" ");
  }

  async function load(url, body) {
    if (desk().ariaBusy) return;
    desk().ariaBusy = "true";
    let problem = "Nothing came back from the server. What you entered is still here: try again.";
    try {
      const options = { method: body ? "POST" : "GET", body, signal: AbortSignal.timeout(30_000) };
      const reply = await fetch(url, { ...options, headers: { "X-Requested-With": "fetch" } });
      const text = await reply.text();
      const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("marking");
      if (fresh) return show(fresh);
      problem = JSON.parse(text).error;
    } catch {}
    desk().ariaBusy = null;
    desk().querySelector("[role=alert]").textContent = problem;
  }

  document.addEventListener("submit", (event) => {
    if (!desk().contains(event.target)) return;
    event.preventDefault();
    load(event.target.action, new FormData(event.target, event.submitter));
  });

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-in-place]");
    if (link && !event.ctrlKey && !event.metaKey) event.preventDefault(), load(link.href);
  });

  document.addEventListener("input", ({ target }) => {
    if (target.checked && ["tick", "none"].includes(target.name)) {
      const others = target.name === "tick" ? "[name=none]" : "[name=tick]";
      for (const box of target.form.querySelectorAll(others)) box.checked = false;
      const points = target.form.elements.points;
      if (points.value === points.defaultValue) points.value = ""; // those of an earlier mark
    }
    showTotal();
  });

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.isComposing) return;
    // Nobody can judge an answer that they have not seen, so a key that is held or early is dropped.
    if (key === "Enter" && event.repeat && !target.matches("textarea")) return event.preventDefault();
    if (event.repeat || event.altKey || desk().ariaBusy) return;
    const typing = target.matches("textarea, select, input:not([type=checkbox])");
    if (typing && key === "Escape") return document.getElementById("whose").focus({ preventScroll: true });
    const chord = event.ctrlKey || event.metaKey;
    if (chord ? key !== "Enter" : typing || !shortcuts.checked) return;
    if (!chord && key === "Enter" && target.matches("a, button, summary")) return;
    const digit = /^Digit(\d)$/.exec(event.code)?.[1]; // some layouts need Shift for digits
    const name = digit ?? (key === "Enter" ? key : key.toLowerCase());
    const control = [...desk().querySelectorAll("[data-key]")].find((one) => one.dataset.key === name);
    if (!control) return;
    event.preventDefault();
    control.matches("textarea, #points") ? control.focus() : control.click();
    if (digit && target.matches("a, button, summary")) {
      document.getElementById("whose").focus({ preventScroll: true }); // so that Enter saves
    }
  });

  for (const kind of ["keydown", "pointerdown", "scroll"]) {
    document.addEventListener(kind, () => (lastActive = Date.now()), true);
  }
  setInterval(() => {
    if (!judgement() || desk().ariaBusy || Date.now() - lastActive > AWAY_MS) return;
    fetch(desk().dataset.hold, { method: "POST", body: new FormData(judgement()) }).catch(() => {});
  }, RENEW_MS);

  const useKeys = () => document.documentElement.classList.toggle("with-keys", shortcuts.checked);
  shortcuts.addEventListener("change", () => {
    useKeys();
    localStorage.shortcuts = shortcuts.checked;
  });
  try {
    shortcuts.checked = localStorage.shortcuts !== "false";
  } catch {} // storage may be blocked
  useKeys();
  prepare();
})();
