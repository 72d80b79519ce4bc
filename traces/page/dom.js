// Building elements. Text only ever becomes a text node, so nothing of the user's is parsed as markup.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {T} */ (element);
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * A block of colour: solid for work, hatched for a stall.
 * @param {string} cause
 * @param {number} track
 * @param {Partial<CSSStyleDeclaration>} style
 */
function swatch(cause, track, style = {}) {
  const element = make("i", cause === "work" ? "solid" : "hatched");
  element.style.setProperty("--colour", `var(--${colourOf(cause, track)})`);
  Object.assign(element.style, style);
  return element;
}

/** @param {string} file */
function baseName(file) {
  return file.slice(file.lastIndexOf("/") + 1);
}

/**
 * "add.asc:14", which selects that line when clicked.
 * @param {Partial<Place> | undefined} place
 * @param {(place: Place) => void} select selects the event that the text beside the link describes
 * @returns {Node | string}
 */
function placeLink(place, select = selectLine) {
  if (place?.file === undefined || place.line === undefined) return "";
  const { file, line } = place;
  const link = make("button", "place", `${baseName(file)}:${line}`);
  link.title = file;
  link.onclick = () => {
    select({ file, line });
    showSelection();
  };
  return link;
}
