// What a reader does on a page: finds a button, presses it, scrolls.

const CONSENT_TRIES = 3; // a button may be drawn before its script listens to it
const CONSENT_PAUSE = 500;
const FRAME = 35; // long enough for the page to see a scroll position

// The XPath is the same selector, for the few that configs allow and browsers do not, such as :contains().
function find({ css, xpath }) {
  try {
    return [document, ...shadowRoots].flatMap((root) => [...root.querySelectorAll(css)]);
  } catch {
    const found = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return [...Array(found.snapshotLength).keys()].map((index) => found.snapshotItem(index));
  }
}

function usableButton(selector) {
  return find(selector).find(
    (button) =>
      button.checkVisibility({ visibilityProperty: true }) &&
      !button.closest(":disabled, [aria-disabled=true]"),
  );
}

// Events go to the button itself, so a banner that lies over it does not catch them.
function press(button) {
  const how = { bubbles: true, cancelable: true, composed: true, view: window };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    button.dispatchEvent(new (type.startsWith("pointer") ? PointerEvent : MouseEvent)(type, how));
  }
}

async function giveConsent(selector) {
  for (let tries = 0; tries < CONSENT_TRIES; ) {
    const button = usableButton(selector);
    if (button) {
      tries += 1;
      expectTimers();
      press(button);
      touch();
    }
    await pause(button ? CONSENT_PAUSE : 2 * FRAME);
  }
}

function scrollers() {
  const panes = [...document.querySelectorAll("body, body :has(a[href])")].filter(
    (pane) => pane.scrollHeight > pane.clientHeight && /auto|scroll/.test(getComputedStyle(pane).overflowY),
  );
  return [document.scrollingElement ?? document.documentElement, ...panes];
}

// A screen at a time: a jump would pass a trigger that stands above a tall footer, and the rows of a list
// that keeps only those in view.
async function scrollDown(isFarEnough) {
  const panes = scrollers();
  const step = async (screens) => {
    const moved = panes.filter((pane) => {
      const before = pane.scrollTop;
      pane.scrollBy({ top: screens * Math.min(pane.clientHeight, innerHeight), behavior: "instant" });
      return pane.scrollTop !== before;
    });
    expectTimers();
    await Promise.race([new Promise(requestAnimationFrame), pause(10 * FRAME)]);
    await pause(FRAME);
    return moved.length > 0;
  };
  // Up first, because a trigger that is still in view has to leave it before it fires again.
  if (!(await step(-1))) dispatchEvent(new Event("scroll")); // a short page cannot move at all
  while ((await step(0.9)) && !isFarEnough());
}
