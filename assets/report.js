// Filters, keys, copying and late drawing for the HTML report. Findings are readable without it.

const form = document.querySelector("#filters");
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

const entries = new Map(all("#index li").map((entry) => [entry.dataset.card, entry]));
const coverageRows = all("#coverage tr[data-path]");
const cards = all(".card").map((card) => ({
  card,
  marker: document.getElementById(`${card.id}-in-diff`),
  // Every prompt has the same opening words, which would match any search for them.
  text: all(":scope > :not(.prompt)", card)
    .map((part) => part.textContent.toLowerCase())
    .join(" "),
}));
const files = all(".file").map((element) => ({
  element,
  path: element.dataset.path.toLowerCase(),
  markers: all(".marker", element),
}));

/** A closed file holds its diff as escaped, unparsed HTML, so that a large review loads quickly. */
function draw(file) {
  const stored = file.querySelector(':scope > script[type="text/html"]');
  if (stored) stored.outerHTML = stored.textContent;
}

function applyFilters() {
  const chosen = new FormData(form);
  const words = chosen.get("text").toLowerCase().split(/\s+/);
  const matches = (text) => words.every((word) => text.includes(word));
  const kinds = chosen.getAll("kind");
  const verdict = chosen.get("verdict");

  for (const { card, marker, text } of cards) {
    const hasVerdict = !verdict || card.dataset.verdict === verdict;
    card.hidden = !(hasVerdict && kinds.includes(card.dataset.kind) && matches(text));
    entries.get(card.id).hidden = card.hidden;
    marker.hidden = card.hidden;
  }
  for (const { element, path, markers } of files) {
    const hasCard = markers.some((marker) => !marker.hidden);
    element.hidden = !hasCard && (chosen.has("flagged") || !matches(path));
  }
  for (const row of coverageRows) row.hidden = !matches(row.dataset.path.toLowerCase());
  showCounts();
}

function showCounts() {
  const share = (elements, noun) => {
    const shown = elements.filter((element) => !element.hidden).length;
    return shown < elements.length ? [`${shown} of ${elements.length} ${noun}`] : [];
  };
  const findings = all('.card:not([data-kind="lead"])');
  const shares = [...share(findings, "findings"), ...share(all(".file"), "files")];
  document.querySelector("#shown").textContent = shares.length
    ? `Showing ${shares.join(", ")}`
    : "";
}

function goTo(element) {
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: element.matches(".card") ? "start" : "center" });
  for (const [id, entry] of entries) entry.classList.toggle("current", id === element.id);
}

/** Moves on from the stop that holds the focus, and goes round at either end. */
function step(stops, direction, holdsFocus) {
  if (stops.length === 0) return;
  const here = stops.findIndex(holdsFocus);
  const next = here < 0 ? Math.min(direction, 0) : (here + direction) % stops.length;
  goTo(stops.at(next));
}

function stepByCard(direction) {
  const stops = all(".card:not([hidden])");
  step(stops, direction, (card) => card.contains(document.activeElement));
}

function stepByFile(direction) {
  const stops = all(".file:not([hidden]) > summary");
  step(stops, direction, (title) => title.parentElement.contains(document.activeElement));
}

function clearFilters() {
  form.reset();
  applyFilters();
  if (isTyping()) document.activeElement.blur();
}

function isTyping() {
  return document.activeElement.matches('input[type="search"], select');
}

const COPIED_MS = 1500;

function enableCopying(button) {
  const label = button.textContent;
  const code = button.closest(".copyable, .card").querySelector(button.dataset.copy);
  button.hidden = false;
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP has no clipboard, so the reader must do the copying.
      code.closest("details")?.setAttribute("open", "");
      getSelection().selectAllChildren(code);
      button.textContent = "Selected: now copy it";
    }
    setTimeout(() => {
      button.textContent = label;
    }, COPIED_MS);
  });
}

const KEYS = {
  j: () => stepByCard(1),
  k: () => stepByCard(-1),
  n: () => stepByFile(1),
  p: () => stepByFile(-1),
  "/": () => form.elements.text.focus(),
  Escape: clearFilters,
};

document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key];
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (!action || isModified || (isTyping() && event.key !== "Escape")) return;
  event.preventDefault();
  action();
});

document.querySelector("#index").addEventListener("click", (event) => {
  const entry = event.target.closest("li");
  if (entry) goTo(document.getElementById(entry.dataset.card));
});

for (const button of all("[data-copy]")) enableCopying(button);
for (const { element } of files) element.addEventListener("toggle", () => draw(element));

form.addEventListener("input", applyFilters);
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target !== form.elements.text) return;
  event.preventDefault();
  event.target.blur();
  stepByCard(1);
});
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
