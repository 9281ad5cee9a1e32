// Builds and updates elements. Strings only ever become text nodes.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */

/** @param {Child[]} children */
function nodes(children) {
  return children.flat().flatMap((c) => (!c ? [] : typeof c === "string" ? document.createTextNode(c) : c));
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string | number | boolean | undefined>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Node} node */
const keyOf = (node) => node.nodeName + (node instanceof HTMLElement ? node.dataset.key ?? "" : "");

/**
 * Makes parent's content like children, but keeps the elements that match by tag and
 * data-key, so that focus, a selection and a playing clip outlive an update.
 * @param {Node} parent
 * @param {Child[]} children
 */
export function patch(parent, ...children) {
  const spare = [...parent.childNodes];
  const wanted = nodes(children).map((fresh) => {
    const at = spare.findIndex((old) => keyOf(old) === keyOf(fresh));
    return at < 0 ? fresh : update(spare.splice(at, 1)[0], fresh);
  });
  spare.forEach((old) => old.remove());
  wanted.forEach((node, i) => {
    if (parent.childNodes[i] !== node) parent.insertBefore(node, parent.childNodes[i] ?? null);
  });
}

/** @param {Node} old @param {Node} fresh */
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return old;
  if (old instanceof Element && fresh instanceof Element) {
    // What the user has unfolded stays so.
    if (old instanceof HTMLDetailsElement) fresh.toggleAttribute("open", old.open);
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    patch(old, [...fresh.childNodes]);
  } else {
    old.nodeValue = fresh.nodeValue;
  }
  return old;
}

/**
 * Calls change when element comes into view or leaves it, also with its tab.
 * @param {Element} element
 * @param {(visible: boolean) => void} change
 */
export function watchVisible(element, change) {
  let onScreen = false, visible = false;
  const check = () => {
    if (visible !== (onScreen && !document.hidden)) change((visible = !visible));
  };
  new IntersectionObserver((entries) => {
    onScreen = entries[entries.length - 1].isIntersecting;
    check();
  }).observe(element);
  document.addEventListener("visibilitychange", check);
}
