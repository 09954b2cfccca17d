// gnnrepro site, format 1
// Search and filters. Their state is kept in the address, so that a view can be linked to and survives Back.
"use strict";

function startFilters(form) {
  const fields = [...form.elements].filter((field) => field.name);
  const tables = [...document.querySelectorAll("table.filtered")];
  const rows = [...document.querySelectorAll("tr[data-words]")].map((row) => ({
    row,
    words: plain(`${row.cells[0].textContent} ${row.dataset.words}`),
    marks: [...row.querySelectorAll(".mark")],
  }));
  let shownColumn = 0;

  // So that "scatter add" finds scatter_add_, and "loop" finds "self-loops".
  function plain(text) {
    return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");
  }

  // 0 shows every stack.
  function showColumn(column) {
    if (column === shownColumn) return;
    shownColumn = column;
    for (const table of tables) {
      table.classList.toggle("one-stack", column > 0);
      for (const row of table.rows) {
        [...row.cells].forEach((cell, place) => (cell.hidden = column > 0 && place > 0 && place !== column));
      }
    }
  }

  function apply() {
    const wanted = Object.fromEntries(new FormData(form));
    const terms = plain(wanted.q).split(" ").filter(Boolean);
    const outcomes = wanted.outcome.split(" ").filter(Boolean);
    const column = form.elements.stack.selectedIndex;
    const hasOutcome = (mark) => outcomes.some((outcome) => mark.classList.contains(outcome));
    showColumn(column);
    for (const { row, words, marks } of rows) {
      const tagged = (name) => !wanted[name] || (row.dataset[name] ?? "").split(" ").includes(wanted[name]);
      const inOutcome = !outcomes.length || (column ? [marks[column - 1]] : marks).some(hasOutcome);
      row.hidden = !(inOutcome && tagged("library") && tagged("kind") && terms.every((term) => words.includes(term)));
    }
    for (const table of tables) {
      for (const body of table.tBodies) body.hidden = !body.querySelector("tr[data-words]:not([hidden])");
    }
    const shown = rows.filter(({ row }) => !row.hidden).length;
    form.querySelector("output").textContent = shown ? `${shown} of ${rows.length} rows` : "Nothing matches";
  }

  function applyAndRemember() {
    apply();
    const address = new URL(location.href);
    address.search = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
    history.replaceState(null, "", address);
  }

  const asked = new URLSearchParams(location.search);
  for (const field of fields) {
    field.value = asked.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.selectedIndex = 0; // An old link may name a stack that is gone.
  }
  form.addEventListener("input", applyAndRemember);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    for (const field of fields) field.value = "";
    applyAndRemember();
  });
  form.hidden = false;
  apply();
}

document.querySelectorAll("form.filters").forEach(startFilters);
