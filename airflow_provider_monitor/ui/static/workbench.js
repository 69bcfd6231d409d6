// The server runs the filters and names the matched elements by number. This marks them in the stored page.
const base = document.querySelector(".workbench").dataset.base;
const [config, storedPage, frame, trial, selectors] = ["config", "stored-page", "page", "trial", "selectors"].map((id) =>
  document.getElementById(id),
);
const hint = selectors.firstElementChild;
const PAUSE_MS = 250;
let elements = new Map();
let pause, isTrying, isOutdated, suggesting;

const address = (path, more) => `${base}/${path}?${new URLSearchParams({ warc_ref: storedPage.value, ...more })}`;
const numbered = (numbers) => (numbers ?? "").split(" ").flatMap((number) => elements.get(number) ?? []);

function highlight() {
  for (const element of elements.values()) delete element.dataset.hue;
  for (const { dataset } of trial.querySelectorAll("[data-marks]")) {
    for (const element of numbered(dataset.marks)) element.dataset.hue = dataset.hue;
  }
}

function point(numbers) {
  const pointed = new Set(numbered(numbers));
  for (const element of elements.values()) element.toggleAttribute("data-pointed", pointed.has(element));
}

// One at a time, so that fast typing builds no queue on the server.
async function tryConfig() {
  isOutdated = isTrying;
  if (isTrying) return;
  trial.ariaBusy = isTrying = true;
  await load(trial, address("try"), { method: "POST", body: new URLSearchParams({ text: config.value }) });
  trial.ariaBusy = isTrying = false;
  if (isOutdated) tryConfig();
  else highlight();
}

async function suggest({ target }) {
  const element = target.closest("[data-n]")?.dataset.n;
  if (!element) return;
  point(element);
  suggesting?.abort();
  suggesting = new AbortController();
  await load(selectors, address("selectors", { element }), { signal: suggesting.signal });
}

function showPage() {
  elements = new Map();
  selectors.replaceChildren(hint);
  frame.contentWindow.location.replace(address("page"));
  tryConfig();
}

frame.addEventListener("load", () => {
  const page = frame.contentDocument;
  elements = new Map([...page.querySelectorAll("[data-n]")].map((element) => [element.dataset.n, element]));
  page.addEventListener("click", suggest);
  followTheme();
  if (!isTrying) highlight();
});

config.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(tryConfig, PAUSE_MS);
});

trial.addEventListener("click", ({ target }) => {
  numbered(target.closest("[data-marks]")?.dataset.marks)[0]?.scrollIntoView({ block: "center" });
});

for (const kind of ["mouseover", "focusin"]) {
  selectors.addEventListener(kind, ({ target }) => point(target.closest("button")?.dataset.positions));
}

selectors.addEventListener("click", ({ target }) => {
  const css = target.closest("button")?.dataset.insert;
  if (!css) return;
  config.focus();
  document.execCommand("insertText", false, `'${css.replaceAll("'", "''")}'`); // unlike setting the value, it can be undone
});

storedPage.addEventListener("change", showPage);
showPage();
