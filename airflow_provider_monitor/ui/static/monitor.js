// What every page needs beyond HTML: Airflow's theme, links out of Airflow's frame, and parts that load late.
const root = document.documentElement;
const isFramed = parent !== window;
const isInTab = isFramed && !parent.location.pathname.startsWith(root.dataset.frame);
root.classList.toggle("in-tab", isInTab);

function followTheme() {
  const isDark = isFramed
    ? parent.document.documentElement.classList.contains("dark")
    : matchMedia("(prefers-color-scheme: dark)").matches;
  for (const page of [document, document.querySelector("iframe")?.contentDocument]) {
    page?.documentElement?.classList.toggle("dark", isDark);
  }
}
followTheme();
if (isFramed) {
  const observer = new MutationObserver(followTheme);
  observer.observe(parent.document.documentElement, { attributeFilter: ["class"] });
  addEventListener("pagehide", () => observer.disconnect());
}

// Fills an element with markup from our own server, which has escaped all crawled text.
async function load(element, url, options) {
  try {
    const response = await fetch(url, options);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const wasUnderWay = element.querySelector("[data-reload]");
    element.replaceChildren(...(page.querySelector("main") ?? page.body).childNodes);
    if (element.querySelector("[data-reload]")) setTimeout(() => load(element, url, options), 3000);
    else if (wasUnderWay && !isBeingFilledIn()) location.reload(); // the rest of the page is from before
  } catch (error) {
    if (error.name !== "AbortError") element.textContent = "Airflow did not answer. Try again in a moment.";
  }
}

function isBeingFilledIn() {
  return [...document.querySelectorAll("input")].some((input) => input.value || input === document.activeElement);
}

function openInAirflow(path) {
  parent.history.pushState(null, "", path);
  parent.dispatchEvent(new PopStateEvent("popstate"));
}

// Airflow's frame ignores `target`, so Airflow's own page follows those links.
function follow(link, event) {
  const path = link.pathname + link.search + link.hash;
  if (link.id === "login") {
    parent.location.assign(path);
  } else if (link.target === "_blank") {
    Object.assign(parent.document.createElement("a"), { href: link.href, target: link.target, rel: link.rel }).click();
  } else if (link.target === "_top") {
    openInAirflow(path);
  } else if (isInTab && link.pathname !== location.pathname) {
    openInAirflow(root.dataset.frame + path); // a tab shows one page, and the others need more room
  } else {
    return;
  }
  event.preventDefault();
}

// The clipboard API needs HTTPS, which many an Airflow lacks.
function copyText(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}

function copy(button) {
  const source = document.querySelector(button.dataset.copy);
  copyText(source.value ?? source.textContent);
  const label = (button.dataset.label ??= button.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const button = event.target.closest("[data-copy]");
  if (link && isFramed) follow(link, event);
  if (button) copy(button);
});

addEventListener("change", ({ target }) => {
  if (!target.matches("[data-submit]")) return;
  // Sections and groups belong to one site.
  if (target.name === "site") target.form.querySelectorAll("[name=section], [name=group]").forEach((field) => (field.value = ""));
  target.form.requestSubmit();
});

addEventListener("DOMContentLoaded", () => {
  for (const element of document.querySelectorAll("[data-load]")) load(element, element.dataset.load);
});
