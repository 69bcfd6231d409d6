// What the Python side calls. Each call does its waiting here, so a page costs few round trips.

const SETTLED = 150; // without a change
const LONGEST_SETTLING = 2500; // for a page that has what we want, but goes on changing or asking
const STOPPED = 3000; // without a change, on a page that does not have what we want
const LONGEST_ACTIVITY = 8000; // for a page that never stops changing
const NO_EFFECT = 2000; // without a change after a click or a scroll
const TICK = 15;

const isSettled = () => quietFor(SETTLED) && !isBusy();
const hasStopped = (time) => !isBusy() && (quietFor(time) || now() - activity.startedAt > LONGEST_ACTIVITY);

async function until(condition, limit = Infinity) {
  const end = now() + limit;
  while (!condition() && now() < end) await pause(TICK);
}

let versionRead = null;

// The page once it has changed since the last snapshot and settled, or once there is no more to wait for.
async function nextSnapshot({ selector, time }) {
  const end = now() + time;
  await until(() => document.readyState !== "loading");
  if (selector) await until(() => find(selector).length > 0);
  else await until(() => activity.version !== versionRead || hasStopped(STOPPED), end - now());
  await until(isSettled, Math.min(LONGEST_SETTLING, end - now()));
  versionRead = activity.version;
  return { markup: snapshot(), isLast: Boolean(selector) || hasStopped(STOPPED) || now() >= end };
}

const linksShown = () => find({ css: "a[href]" }).map((link) => link.href);

// The page's text, links and pictures as one string. Digits are left out, since clocks change them.
function visibleContent(button) {
  const text = document.body.innerText.replace(button.innerText, "").replace(/[\d\s]/g, "");
  return [text, ...linksShown(), ...find({ css: "img" }).map((image) => image.src)].join();
}

// How to tell that the last action worked. A document that the action led to keeps this first value.
let effect = { changedContent: () => true, changedDom: () => true };

function click(selector) {
  const button = usableButton(selector);
  if (!button) return false;
  const before = { content: visibleContent(button), mutations: activity.mutations };
  effect = {
    changedContent: () => visibleContent(button) !== before.content,
    changedDom: () => activity.mutations > before.mutations,
  };
  beginAction();
  press(button);
  return true;
}

async function scroll() {
  const known = new Set(linksShown());
  const hasNewLinks = () => linksShown().some((link) => !known.has(link));
  effect = { changedContent: hasNewLinks, changedDom: () => false };
  beginAction();
  await scrollDown(hasNewLinks);
  activity.changedAt = now();
  return true;
}

// The page after the last action, or null if that changed nothing.
async function outcome() {
  await until(() => document.readyState !== "loading");
  do {
    await pause(FRAME);
    await until(isSettled, isBusy() ? LONGEST_ACTIVITY : LONGEST_SETTLING);
    if (effect.changedContent()) return snapshot();
  } while (!hasStopped(NO_EFFECT));
  return effect.changedDom() ? snapshot() : null;
}

window.open = () => null; // as when a pop-up is blocked
watchDom();
if (window === top) {
  watchRequests();
  watchTimers();
  addEventListener("DOMContentLoaded", () => (activity.startedAt = activity.changedAt = now()));
  Object.defineProperty(window, "__monitor", { value: Object.freeze({ nextSnapshot, click, scroll, outcome }) });
}
if (settings.consent) addEventListener("DOMContentLoaded", () => giveConsent(settings.consent));
