// Turns a mouse, a wheel and fingers on the picture into frames. A mouse drags out a box, as on the live spectrum, and fingers pan and pinch.
import { clamp } from "../canvas.js";
import { moveFrequency, moveTime } from "./moves.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

export const leastDragPx = 8;
/** A box that is thinner than this, or fingers that are closer along an axis, leave that axis's scale alone. */
const leastSidePx = 20, leastPinchPx = 40;
const wheelRestMs = 250;

/**
 * @param {HTMLCanvasElement} canvas @param {import("./past.js").Past} past
 * @param {{area: () => Box, outline: (box: Box | undefined) => void, pick: (at: Point, touch: boolean) => void}} picture
 */
export function moveByPointers(canvas, past, { area, outline, pick }) {
  /** @type {Map<number, {from: Point, to: Point}>} */
  const pointers = new Map();
  /** @type {import("./past.js").Frame | undefined} The frame when a pointer last came or went. */
  let origin;
  let moved = false, boxing = false, wheelTimer = 0;

  const across = (/** @type {number} */ x) => (x - area().left) / (area().right - area().left);
  const up = (/** @type {number} */ y) => (area().bottom - y) / (area().bottom - area().top);
  const pointOf = (/** @type {MouseEvent} */ event) => ({ x: event.offsetX, y: event.offsetY });

  function restart() {
    origin = past.frame;
    for (const pointer of pointers.values()) pointer.from = pointer.to;
  }

  /** @param {{from: Point, to: Point}} drag @returns {Box} */
  function boxOf({ from, to }) {
    const whole = area(), x = (/** @type {Point} */ p) => clamp(p.x, whole.left, whole.right), y = (/** @type {Point} */ p) => clamp(p.y, whole.top, whole.bottom);
    const wide = Math.abs(x(to) - x(from)), tall = Math.abs(y(to) - y(from));
    return {
      ...whole,
      ...((wide >= leastSidePx || wide >= tall) && { left: Math.min(x(from), x(to)), right: Math.max(x(from), x(to)) }),
      ...(tall >= leastSidePx && { top: Math.min(y(from), y(to)), bottom: Math.max(y(from), y(to)) }),
    };
  }

  /** @param {import("./past.js").Frame} frame @param {Box} box */
  function zoomTo(frame, { left, right, top, bottom }) {
    const inTime = moveTime(frame, { factor: across(right) - across(left), from: across((left + right) / 2), to: 0.5 });
    return moveFrequency(inTime, { factor: up(top) - up(bottom), from: up((top + bottom) / 2), to: 0.5 }, past.whole);
  }

  /** Keeps what was under the pointers there. One finger moves only time, since up and down scrolls the page. @param {import("./past.js").Frame} frame @param {boolean} touch */
  function follow(frame, touch) {
    const [a, b = a] = pointers.values();
    const move = (/** @type {"x" | "y"} */ axis, /** @type {(px: number) => number} */ share) => {
      const before = Math.abs(a.from[axis] - b.from[axis]), after = Math.abs(a.to[axis] - b.to[axis]);
      return { factor: before < leastPinchPx ? 1 : before / Math.max(after, 1), from: share((a.from[axis] + b.from[axis]) / 2), to: share((a.to[axis] + b.to[axis]) / 2) };
    };
    const inTime = moveTime(frame, move("x", across));
    return touch && a === b ? inTime : moveFrequency(inTime, move("y", up), past.whole);
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { from: pointOf(event), to: pointOf(event) });
    [moved, boxing] = [pointers.size > 1, event.pointerType === "mouse" && !event.shiftKey];
    restart();
  });
  canvas.addEventListener("pointermove", (event) => {
    const pointer = pointers.get(event.pointerId);
    if (!pointer || !origin) return;
    pointer.to = pointOf(event);
    moved ||= Math.hypot(pointer.to.x - pointer.from.x, pointer.to.y - pointer.from.y) >= leastDragPx;
    if (moved && boxing) outline(boxOf(pointer));
    else if (moved) past.preview(follow(origin, event.pointerType === "touch"));
  });
  canvas.addEventListener("pointerup", (event) => {
    const pointer = pointers.get(event.pointerId);
    if (!pointer) return;
    pointers.delete(event.pointerId);
    outline(undefined);
    if (pointers.size) restart();
    else if (moved && boxing && origin) past.commit(zoomTo(origin, boxOf(pointer)));
    else if (moved && past.draft) past.commit(past.draft);
  });
  // What a tap opens may come up under the finger, and would take the click if it were opened any sooner.
  canvas.addEventListener("click", (event) => { if (!moved) pick(pointOf(event), matchMedia("(pointer: coarse)").matches); });
  canvas.addEventListener("pointercancel", () => {
    pointers.clear();
    outline(undefined);
    past.preview(undefined);
  });
  // Two fingers that move up or down would otherwise scroll the page.
  canvas.addEventListener("touchmove", (event) => { if (event.touches.length > 1 && event.cancelable) event.preventDefault(); }, { passive: false });

  // A plain wheel is left to scroll the page. A touchpad's pinch comes as one with Ctrl.
  canvas.addEventListener("wheel", (event) => {
    const { frame } = past, factor = Math.exp(clamp((event.deltaY || event.deltaX) / 100, -0.5, 0.5));
    if (!frame || (!event.ctrlKey && Math.abs(event.deltaX) <= Math.abs(event.deltaY))) return;
    event.preventDefault();
    past.preview(!event.ctrlKey ? moveTime(frame, { from: across(event.deltaX), to: across(0) })
      : event.shiftKey ? moveFrequency(frame, { factor, from: up(event.offsetY) }, past.whole) : moveTime(frame, { factor, from: across(event.offsetX) }));
    clearTimeout(wheelTimer);
    wheelTimer = setTimeout(() => { if (past.draft) past.commit(past.draft); }, wheelRestMs);
  }, { passive: false });
}
