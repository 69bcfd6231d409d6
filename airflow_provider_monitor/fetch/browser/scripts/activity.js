// Knows whether the page is still at work: changing its DOM, or waiting for something that it asked for.
// It runs before the page's own scripts. Times are in milliseconds.

const SHORT_TIMER = 1500; // longer ones drive adverts and sliders, not the page's first drawing
const SLOW_TASK = 250;
const DRAW_DELAY = 50; // between a response and its drawing

const now = performance.now.bind(performance);
const startTimer = setTimeout.bind(window);
const pause = (time) => new Promise((resume) => startTimer(resume, time));

const shadowRoots = [];
const pending = new Set();
const requested = new Set();
const activity = { version: 0, mutations: 0, changedAt: 0, startedAt: 0, respondedAt: -Infinity, causedUntil: Infinity };

const quietFor = (time) => now() - activity.changedAt >= time;
const isBusy = () => pending.size > 0 || now() - activity.respondedAt < DRAW_DELAY;

function touch() {
  activity.version += 1;
  activity.changedAt = now();
}

// Forgets earlier work, so that what is pending from here on is the effect of a click or a scroll.
function beginAction() {
  pending.clear();
  requested.clear();
  activity.startedAt = activity.changedAt = now();
  expectTimers();
}

function expectTimers() {
  activity.causedUntil = now() + 2 * DRAW_DELAY;
}

// Returns the function that ends the task.
function beginTask(task = {}) {
  const begun = now();
  pending.add(task);
  return () => {
    if (!pending.delete(task)) return;
    activity.respondedAt = now();
    if (now() - begun > SLOW_TASK) activity.startedAt = activity.changedAt = now();
  };
}

// A repeated request is not waited for: it is polling, which never ends.
function beginRequest(url, body) {
  const request = `${url} ${typeof body === "string" ? body : ""}`;
  if (requested.has(request)) return () => {};
  requested.add(request);
  return beginTask();
}

function wrap(owner, name, wrapper) {
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => wrapper((...given) => Reflect.apply(original, self, given), args, self),
  });
}

function endWith(promise, end) {
  promise.then(end, end);
  return promise;
}

function watchRequests() {
  wrap(window, "fetch", (send, args) => endWith(send(...args), beginRequest(args[0]?.url ?? args[0], args[1]?.body)));
  for (const reader of ["json", "text"]) {
    wrap(Response.prototype, reader, (read) => endWith(read(), beginTask()));
  }
  const urls = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (open, args, request) => {
    urls.set(request, args[1]);
    return open(...args);
  });
  wrap(XMLHttpRequest.prototype, "send", (send, args, request) => {
    request.addEventListener("loadend", beginRequest(urls.get(request), args[0]));
    return send(...args);
  });
  addEventListener("beforeunload", () => beginTask());
}

// Watches only the timers that loading or an action started. Timers started by timers may go on for ever.
function watchTimers() {
  wrap(window, "setTimeout", (start, args) => {
    const timer = start(...args);
    const delay = Number(args[1]) || 0;
    if (now() < activity.causedUntil && delay <= SHORT_TIMER) startTimer(beginTask(timer), delay);
    return timer;
  });
  wrap(window, "clearTimeout", (clear, args) => {
    pending.delete(args[0]);
    return clear(...args);
  });
  addEventListener("DOMContentLoaded", expectTimers);
}

// Whether a mutation is that of an animation or a clock, which never stop.
function isNoise({ type, attributeName, target, addedNodes, removedNodes }) {
  if (type === "attributes") return attributeName === "style";
  const nodes = type === "characterData" ? [target] : [...addedNodes, ...removedNodes];
  return nodes.every((node) => node.nodeType === Node.TEXT_NODE && !/\p{L}{3}/u.test(node.data));
}

function awaitScript(node) {
  if (node.localName !== "script" || !node.src || document.readyState === "loading") return;
  if (node.noModule || !/^(module|.*script)?$/.test(node.type)) return;
  const end = beginTask();
  node.addEventListener("load", end);
  node.addEventListener("error", end);
  startTimer(end, 5000); // a script that came as markup is never loaded, and says nothing
}

function watchDom() {
  const everything = { subtree: true, childList: true, characterData: true, attributes: true };
  const observer = new MutationObserver((mutations) => {
    activity.mutations += 1;
    if (!mutations.every(isNoise)) touch();
    for (const mutation of mutations) mutation.addedNodes.forEach(awaitScript);
  });
  observer.observe(document, everything);
  wrap(Element.prototype, "attachShadow", (attach, args) => {
    const root = attach(...args);
    shadowRoots.push(root);
    observer.observe(root, everything);
    return root;
  });
}
