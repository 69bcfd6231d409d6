// Writes the page out as it is shown, with shadow trees in place and a box on each visible element.
// The live DOM is not touched, so the page's scripts notice nothing.

const VOID_TAGS = new Set("area base br col embed hr img input link meta param source track wbr".split(" "));
const RAW_TAGS = new Set("script style noscript xmp iframe noembed noframes".split(" "));
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

const escaped = (text, special) => text.replace(special, (character) => ESCAPES[character]);

function snapshot() {
  const markup = document.documentElement ? markupOf(document.documentElement, true) : "";
  // One character over the limit is enough for the caller to refuse the page.
  return `<!DOCTYPE html>${markup}`.slice(0, settings.maxBytes + 1);
}

function markupOf(node, mayShow) {
  if (node.nodeType === Node.TEXT_NODE) return escaped(node.data, /[&<>]/g);
  if (node.nodeType === Node.COMMENT_NODE) return `<!--${node.data}-->`;
  if (node.nodeType !== Node.ELEMENT_NODE) return "";
  const tag = node.localName;
  if (tag === "slot" && node.getRootNode() !== document) return contentOf(node, mayShow);
  const box = mayShow ? boxOf(node) : null;
  const start = `<${tag}${attributesOf(node, box)}>`;
  if (VOID_TAGS.has(tag)) return start;
  return `${start}${contentOf(node, mayShow && !(box && hidesContent(node, box)))}</${tag}>`;
}

function contentOf(element, mayShow) {
  if (RAW_TAGS.has(element.localName)) return element.textContent;
  if (element.localName === "template") return element.innerHTML;
  const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  let markup = "";
  for (const child of slotted.length ? slotted : (element.shadowRoot ?? element).childNodes) {
    markup += markupOf(child, mayShow);
  }
  return markup;
}

function attributesOf(element, box) {
  let markup = element === document.body && isRightToLeft(element) ? ' dir="rtl"' : "";
  for (const { name, value } of element.attributes) {
    if (name !== settings.boxAttribute) markup += ` ${name}="${escaped(value, /[&"]/g)}"`;
  }
  if (!box) return markup;
  const numbers = [box.left + scrollX, box.top + scrollY, box.width, box.height].map(Math.round);
  return `${markup} ${settings.boxAttribute}="${numbers.join(" ")}"`;
}

// A style sheet may set the direction, and readers of the snapshot have only the markup.
function isRightToLeft(element) {
  return !element.hasAttribute("dir") && getComputedStyle(element).direction === "rtl";
}

// Transparent elements count as shown: many pages fade their blocks in as they are scrolled to.
function boxOf(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return element.getBoundingClientRect();
  if (!element.firstChild || getComputedStyle(element).display !== "contents") return null;
  const content = new Range();
  content.selectNodeContents(element);
  return content.getClientRects().length ? content.getBoundingClientRect() : null;
}

function hidesContent(element, box) {
  if (Math.min(box.width, box.height) > 1 || element.contains(document.body)) return false;
  return getComputedStyle(element).overflow !== "visible";
}
