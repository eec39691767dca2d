// Where the answer's words and the rubric's levels are, in the viewport's CSS pixels.

import { byId } from "../dom.js";

const MOST_BOXES = 1000;
const FAR_ENOUGH = 200;

let anchor = null;
let pointerZoom = null;

export function measure() {
  const rubric = [...document.querySelectorAll("#items .level, #items .item")];
  const boxes = [];
  for (const part of rubric.reverse()) add(boxes, regionOf(part), part.getBoundingClientRect());
  for (const [word, range] of words(byId("answer")))
    for (const rectangle of range.getClientRects()) add(boxes, { word }, rectangle);
  return { screen: screenRectangle(), boxes: boxes.slice(0, MOST_BOXES) };
}

export function regionOf(element) {
  const item = element.closest("#items .item")?.dataset.key;
  return item === undefined ? null : { item, level: element.closest(".level")?.dataset.level };
}

/** Levels are listed before the item that holds them, so the first hit is the innermost. */
export function regionAt(layout, x, y) {
  for (const { rectangle, ...region } of layout?.boxes ?? []) {
    const [left, top, width, height] = rectangle;
    if (x >= left && x <= left + width && y >= top && y <= top + height) return region;
  }
  return null;
}

/** Only the pointer tells where the viewport is on the screen. True if the window has moved. */
export function notePointer({ screenX: x, screenY: y, clientX, clientY }) {
  const before = anchor;
  if (anchor?.place !== windowPlace()) {
    [anchor, pointerZoom] = [{ place: windowPlace(), x, y, clientX, clientY }, null];
    return before !== null;
  }
  const travelled = Math.hypot(clientX - anchor.clientX, clientY - anchor.clientY);
  if (travelled > FAR_ENOUGH) pointerZoom = Math.hypot(x - anchor.x, y - anchor.y) / travelled;
  return false;
}

function windowPlace() {
  return [screenX, screenY, innerWidth, innerHeight, devicePixelRatio].join();
}

function screenRectangle() {
  const anchored = anchor?.place === windowPlace();
  const zoom = (anchored && pointerZoom) || outerWidth / innerWidth || 1;
  // Until the pointer has moved, take the browser's own bars to be all above the page.
  const [left, top] = anchored
    ? [anchor.x - anchor.clientX * zoom, anchor.y - anchor.clientY * zoom]
    : [screenX, screenY + outerHeight - innerHeight * zoom];
  return [-left, -top, screen.width, screen.height].map((length) => Math.round(length / zoom));
}

function add(boxes, region, { left, top, width, height }) {
  if (width && top + height > 0 && top < innerHeight)
    boxes.push({ ...region, rectangle: [left, top, width, height].map(Math.round) });
}

/** Each word's number and range. The text may be cut into several nodes by highlights. */
function* words(answer) {
  const nodes = document.createTreeWalker(answer, NodeFilter.SHOW_TEXT);
  let [node, passed, number] = [nodes.nextNode(), 0, 0];
  const place = (offset) => {
    while (offset > passed + node.length) [passed, node] = [passed + node.length, nodes.nextNode()];
    return [node, offset - passed];
  };
  const segments = new Intl.Segmenter(undefined, { granularity: "word" });
  for (const { index, segment, isWordLike } of segments.segment(answer.textContent)) {
    if (!isWordLike) continue;
    if (number === MOST_BOXES) return;
    const range = new Range();
    range.setStart(...place(index));
    range.setEnd(...place(index + segment.length));
    yield [number++, range];
  }
}
