// Sorts and searches the table of students. Only a page of rows is laid out at a time.
const table = document.getElementById("students");
const search = document.getElementById("search");
const more = document.getElementById("more");
const body = table.tBodies[0];
const headings = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator("en", { numeric: true });
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const page = Number(table.dataset.page);
const rows = [...body.rows].map((row) => ({
  row,
  words: fold(row.cells[0].textContent + " " + row.lastElementChild.textContent),
}));
let limit = page;

function show() {
  const wanted = fold(search.value).split(/\s+/);
  const found = rows.filter(({ words }) => wanted.every((word) => words.includes(word)));
  const shown = found.slice(0, limit);
  const fragment = new DocumentFragment();
  body.replaceChildren();
  for (const { row } of shown) {
    row.hidden = false;
    fragment.append(row);
  }
  body.append(fragment);
  more.hidden = shown.length === found.length;
  more.textContent = `Show all ${found.length}`;
  document.getElementById("shown").textContent = `Showing ${shown.length} of ${rows.length}`;
}

function sortBy(heading, column) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const compare = heading.classList.contains("left") ? collator.compare : (a, b) => a - b;
  for (const entry of rows) entry.key = entry.row.cells[column].textContent;
  // A blank is not a zero: it goes last in both directions.
  rows.sort((a, b) => (a.key && b.key ? sign * compare(a.key, b.key) : !a.key - !b.key));
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  show();
}

function setLimit(count) {
  limit = count;
  show();
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(heading, column)));
search.addEventListener("input", () => setLimit(page));
more.addEventListener("click", () => setLimit(Infinity));
addEventListener("beforeprint", () => setLimit(Infinity));
search.parentElement.hidden = false;
show();
