// What was entered in a form with `data-draft`, and not sent, is there again on coming back to it.
"use strict";
(() => {
  const forms = () => document.querySelectorAll("form[data-draft]");
  const fields = (form) => form.querySelectorAll("textarea, input:not([type=hidden])");
  const isBox = (field) => field.type === "checkbox";
  const nameOf = (field) => (isBox(field) ? `${field.name} ${field.value}` : field.name);
  const touched = new Set();

  document.addEventListener("input", ({ target }) => touched.add(target.form?.dataset.draft));
  // A form that a script sends may come back unsaved. Once it is saved, its answer leaves the page.
  addEventListener("submit", (event) => event.defaultPrevented || touched.delete(event.target.dataset.draft));
  addEventListener("pagehide", () => {
    for (const form of forms()) {
      if (!touched.has(form.dataset.draft)) continue;
      const values = [...fields(form)].map((one) => [nameOf(one), isBox(one) ? one.checked : one.value]);
      sessionStorage[form.dataset.draft] = JSON.stringify(Object.fromEntries(values));
    }
  });

  for (const form of forms()) {
    const kept = sessionStorage[form.dataset.draft];
    if (!kept) continue;
    delete sessionStorage[form.dataset.draft];
    touched.add(form.dataset.draft);
    const values = JSON.parse(kept);
    for (const field of fields(form)) field[isBox(field) ? "checked" : "value"] = values[nameOf(field)] ?? "";
  }
})();
