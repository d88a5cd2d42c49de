/* Telling a drag from a click. */

const LEAST_PIXELS = 6;

/**
 * Call `onmove(start, now)` and then `onend(start, now)` with the pointer events of each drag within `element` whose
 * first event passes `begins`. The click that ends a drag goes no further.
 */
export function listenForDrags(element, { begins, onmove, onend }) {
  let start;
  let dragged = false;
  element.onpointerdown = (event) => {
    start = event.button === 0 && begins(event) ? event : undefined;
    dragged = false;
  };
  element.onpointermove = (event) => {
    if (!start || !event.buttons) return;
    dragged ||= Math.hypot(event.pageX - start.pageX, event.pageY - start.pageY) > LEAST_PIXELS;
    if (!dragged) return;
    element.setPointerCapture(event.pointerId);
    onmove(start, event);
  };
  element.onpointerup = (event) => {
    if (start && dragged) onend(start, event);
    start = undefined;
  };
  element.addEventListener("click", (event) => dragged && event.stopImmediatePropagation(), { capture: true });
}
