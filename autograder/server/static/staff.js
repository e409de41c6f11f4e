// The staff's pages work without this. With it they keep up to date, a refusal shows beside its
// form, and a drastic button asks to be pressed twice.
"use strict";
{
  const content = document.getElementById("content");
  const essence = (html) => html.replace(/name="csrf_token" value="[^"]*"/g, "");
  let shown = content && essence(content.innerHTML);
  let touched = false; // so that nothing typed, ticked or opened is swept away

  const refresh = () => {
    const marks = [...(content?.querySelectorAll("[data-refresh]") ?? [])];
    if (!marks.length) return;
    setTimeout(async () => {
      const response = !document.hidden && !touched && (await fetch(location.href).catch(() => null));
      const html = response?.ok && (await response.text().catch(() => ""));
      const fresh = html && new DOMParser().parseFromString(html, "text/html").getElementById("content");
      if (fresh && !touched && essence(fresh.innerHTML) !== shown) {
        const link = content.contains(document.activeElement) && document.activeElement.href;
        shown = essence(fresh.innerHTML);
        content.replaceChildren(...fresh.childNodes);
        [...content.querySelectorAll("a")].find((a) => a.href === link)?.focus({ preventScroll: true });
      }
      refresh();
    }, 1000 * Math.min(...marks.map((mark) => Number(mark.dataset.refresh))));
  };
  refresh();
  for (const kind of ["input", "click", "focusin"]) {
    content?.addEventListener(kind, ({ target }) => (touched ||= !!target.closest("form, summary")));
  }

  const say = (form, tone, text) => {
    form.querySelector("[role=alert]")?.remove();
    const note = Object.assign(document.createElement("p"), { className: `callout small ${tone}` });
    note.setAttribute("role", "alert");
    note.textContent = text.replaceAll("`", "");
    form.append(note);
  };

  const send = async (form, button) => {
    const body = new FormData(form, button);
    button.disabled = true;
    if (form.enctype === "multipart/form-data") say(form, "info", "Working. A large class takes a minute.");
    try {
      const headers = { "X-Requested-With": "fetch" };
      const response = await fetch(form.getAttribute("action"), { method: "POST", body, headers });
      const reply = await response.json();
      if (!response.ok) say(form, "bad", reply.error);
      else return location.assign(reply.next);
    } catch {
      say(form, "bad", "No reply came. Reload the page to see whether that was saved.");
    }
    button.disabled = false;
  };

  document.addEventListener("submit", (event) => {
    const [form, button] = [event.target, event.submitter];
    if (form.dataset.ask) {
      event.preventDefault();
      say(form, "warn", `${form.dataset.ask} Press again to confirm.`);
      setTimeout(() => delete form.dataset.ask, 300); // a double click is not a second thought
    } else if (form.hasAttribute("data-act")) {
      event.preventDefault();
      send(form, button);
    }
  });

  document.addEventListener("change", ({ target }) => {
    if (!target.hasAttribute("data-all")) return;
    for (const box of target.form.querySelectorAll("tbody [type=checkbox]")) box.checked = target.checked;
  });
}
