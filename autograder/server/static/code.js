// Comments on lines of code, saved in place, and the list of comments that were used before.
"use strict";
(() => {
  document.documentElement.classList.add("with-script");

  // What is being typed narrows the list, and the comment that is chosen takes its place.
  const lastLine = (box) => box.value.slice(box.value.lastIndexOf("\n") + 1).trim().toLowerCase();
  const fits = (button, typed) => button.textContent.toLowerCase().includes(typed);
  function narrow(form) {
    const buttons = [...form.querySelectorAll(".reusable button")];
    const typed = lastLine(form.elements.comment);
    const some = buttons.some((button) => fits(button, typed));
    for (const button of buttons) button.hidden = some && !fits(button, typed);
  }

  function reuse(button) {
    const box = button.form.elements.comment;
    const lines = box.value.split("\n");
    if (fits(button, lastLine(box))) lines.pop();
    box.value = [...lines, button.textContent, ""].join("\n");
    box.dispatchEvent(new Event("input", { bubbles: true }));
    box.focus();
  }

  function openAt(target) {
    const form = target.closest(".code-view").querySelector(".new-comment");
    const { place, line, reword, comment } = form.elements;
    const row = target.closest(".code-line, .line-comment");
    if (target.dataset.reword) comment.value = row.querySelector(".prose").textContent;
    else if (reword.value) comment.value = "";
    place.value = target.closest(".code-file").dataset.place;
    line.value = target.dataset.line;
    reword.value = target.dataset.reword ?? "";
    row.after(form);
    comment.focus();
  }

  function close(form) {
    form.reset();
    form.elements.reword.value = "";
    form.closest(".code-view").append(form);
  }

  async function send(form, submitter) {
    const view = form.closest(".code-view");
    const editor = view.querySelector(".new-comment");
    let problem = "It was not saved. Check your connection, and try again.";
    try {
      const options = { method: "POST", body: new FormData(form, submitter) };
      const reply = await fetch(form.action, { ...options, headers: { "X-Requested-With": "fetch" } });
      if (reply.ok) {
        const page = new DOMParser().parseFromString(await reply.text(), "text/html");
        const unsaved = form === editor ? "" : editor.elements.comment.value;
        view.replaceChildren(...page.querySelector(".code-view").childNodes);
        view.querySelector("textarea").value = unsaved;
        return view.focus({ preventScroll: true });
      }
      problem = (await reply.json()).error;
    } catch {}
    const alert = editor.querySelector("[role=alert]");
    alert.textContent = problem;
    alert.scrollIntoView({ block: "nearest" });
  }

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".reusable button")) reuse(target);
    else if (target.matches(".code-view [data-line]")) openAt(target);
    else if (target.matches(".code-view [data-cancel]")) close(target.form);
  });
  document.addEventListener("input", ({ target }) => target.name === "comment" && narrow(target.form));
  document.addEventListener("keydown", (event) => {
    const form = event.target.closest(".code-view .new-comment");
    if (form && event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  document.addEventListener("submit", (event) => {
    if (!event.target.closest(".code-view")) return;
    event.preventDefault();
    event.stopImmediatePropagation(); // the page around it may send its own forms
    send(event.target, event.submitter);
  }, true);
})();
