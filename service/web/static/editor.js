// The rulebook editor works without this. It adds line numbers, and guards against losing a draft.

const box = document.querySelector(".editor textarea");
const gutter = document.querySelector(".editor pre");
const mistake = Number(box.dataset.line);
let isEdited = false;
// A draft that has only been checked is still stored nowhere but here.
let wouldBeLost = "unpublished" in box.dataset;

function numberLines() {
  const numbers = box.value.split("\n").map((_, index) => {
    const number = document.createElement(index + 1 === mistake && !isEdited ? "mark" : "span");
    number.textContent = `${index + 1}\n`;
    return number;
  });
  gutter.replaceChildren(...numbers);
  gutter.scrollTop = box.scrollTop;
}

function selectMistake() {
  const lines = box.value.split("\n");
  const start = lines.slice(0, mistake - 1).reduce((sum, line) => sum + line.length + 1, 0);
  box.focus({ preventScroll: true });
  box.setSelectionRange(start, start + (lines[mistake - 1]?.length ?? 0));
  box.scrollTop = ((mistake - 5) * box.scrollHeight) / lines.length;
  gutter.scrollTop = box.scrollTop;
  // The message goes where it stays in sight, and the page moves until the line is clear of it.
  const bar = document.querySelector(".save-bar");
  bar.prepend(document.querySelector("[role=alert]"));
  const line = gutter.querySelector("mark")?.getBoundingClientRect();
  if (line) scrollBy(0, Math.max(0, line.bottom + 3 * line.height + bar.offsetHeight - innerHeight));
}

gutter.hidden = false;
numberLines();
if (mistake) selectMistake();
box.addEventListener("scroll", () => (gutter.scrollTop = box.scrollTop));
box.addEventListener("input", () => {
  isEdited = wouldBeLost = true;
  numberLines();
});
// A practice table opens in a new tab, and leaves the draft here.
box.form.addEventListener("submit", (event) => (wouldBeLost &&= Boolean(event.submitter?.formTarget)));
addEventListener("beforeunload", (event) => wouldBeLost && event.preventDefault());
