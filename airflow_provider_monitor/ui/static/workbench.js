// The server runs the filters and names the matched elements by number. This marks them in the stored page.
const base = document.querySelector(".workbench").dataset.base;
const byId = (id) => document.getElementById(id);
const [storedPage, frame, trial, selectors] = ["stored-page", "page", "trial", "selectors"].map(byId);
const [config, defaults, outdated, discard] = ["config", "defaults", "outdated", "discard"].map(byId);
const editors = [config, defaults];
const hint = selectors.firstElementChild;
const PAUSE_MS = 250;
let elements = new Map();
let pause, isTrying, isOutdated, suggesting, editorWithCursor;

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
  await load(trial, address("try"), { method: "POST", body: new URLSearchParams({ text: config.value, defaults: defaults.value }) });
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

// A draft outlasts a reload. It keeps the text that it began from, to tell when the file has changed since.
const draftKey = (editor) => `${base} ${editor.id}`;
const draftOf = (editor) => JSON.parse(sessionStorage.getItem(draftKey(editor)));

function keepDrafts() {
  for (const editor of editors) {
    const draft = { from: draftOf(editor)?.from ?? editor.defaultValue, text: editor.value };
    if (draft.text.trim() === editor.defaultValue.trim()) sessionStorage.removeItem(draftKey(editor));
    else sessionStorage.setItem(draftKey(editor), JSON.stringify(draft));
  }
  const edited = editors.filter(draftOf);
  discard.hidden = !edited.length;
  outdated.hidden = edited.every((editor) => draftOf(editor).from.trim() === editor.defaultValue.trim());
}

for (const editor of editors) {
  editor.value = draftOf(editor)?.text ?? editor.defaultValue;
  editor.addEventListener("focus", () => (editorWithCursor = editor));
  editor.addEventListener("input", () => {
    keepDrafts();
    clearTimeout(pause);
    pause = setTimeout(tryConfig, PAUSE_MS);
  });
}

discard.addEventListener("click", () => {
  for (const editor of editors) editor.value = editor.defaultValue;
  editorWithCursor = null;
  keepDrafts();
  tryConfig();
});

document.querySelector(".editor .pills").addEventListener("change", ({ target }) => {
  for (const editor of editors) editor.hidden = editor.id !== target.value;
  editorWithCursor = null;
});

// Where the `css`, `xpath` or `regex` key at the cursor starts, and where its value ends.
function locatorAt({ value, selectionStart: cursor }) {
  const start = value.slice(0, cursor).lastIndexOf("\n") + 1;
  const line = value.slice(start).split("\n", 1)[0];
  for (const key of line.matchAll(/(?<![\w-])(?:css|xpath|regex):[ \t]*/g)) {
    const isInBraces = line.slice(0, key.index).includes("{");
    const scalar = isInBraces ? /^(?:'(?:[^']|'')*'|"(?:[^"\\]|\\.)*"|[^,}]*)/ : /^.*/;
    const end = key.index + key[0].length + line.slice(key.index + key[0].length).match(scalar)[0].length;
    if (start + key.index <= cursor && cursor <= start + end) return [start + key.index, start + end];
  }
}

function insert(css) {
  const quoted = `'${css.replaceAll("'", "''")}'`;
  if (!editorWithCursor) {
    copyText(quoted);
    selectors.lastElementChild.textContent = "Copied. To have it inserted, first put the cursor in the config.";
    return;
  }
  const locator = locatorAt(editorWithCursor);
  editorWithCursor.focus();
  if (locator) editorWithCursor.setSelectionRange(...locator);
  document.execCommand("insertText", false, locator ? `css: ${quoted}` : quoted); // unlike setting the value, it can be undone
}

trial.addEventListener("click", ({ target }) => {
  numbered(target.closest("[data-marks]")?.dataset.marks)[0]?.scrollIntoView({ block: "center" });
});

for (const kind of ["mouseover", "focusin"]) {
  selectors.addEventListener(kind, ({ target }) => point(target.closest("button")?.dataset.positions));
}

selectors.addEventListener("click", ({ target }) => {
  const css = target.closest("button")?.dataset.insert;
  if (css) insert(css);
});

storedPage.addEventListener("change", showPage);
keepDrafts();
showPage();
