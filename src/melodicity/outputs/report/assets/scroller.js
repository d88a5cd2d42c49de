/* Keeps the music in the window: under the controls, and at the staff that matters. */

import { byId } from "./elements.js";
import { clamp } from "./numbers.js";

const GAP_PIXELS = 8;
const AROUND_NOTES_PIXELS = 26; // for stems and the rest of the staff
const SCROLL_KEYS = ["PageUp", "PageDown", "Home", "End", "ArrowUp", "ArrowDown"];

export class Scroller {
  constructor(page, signal) {
    this.page = page;
    /** False once the reader has scrolled for themselves. */
    this.following = true;
    const letGo = () => {
      this.following = false;
    };
    for (const type of ["wheel", "touchmove"]) addEventListener(type, letGo, { signal, passive: true });
    addEventListener("keydown", ({ key }) => SCROLL_KEYS.includes(key) && letGo(), { signal });
    addEventListener("pointerdown", ({ target }) => target.closest("#controls") || letGo(), { signal });
  }

  /** The top and bottom of the part of the window that nothing covers. */
  get free() {
    return { top: byId("controls").offsetHeight, bottom: innerHeight - byId("chosen").offsetHeight };
  }

  isVisible(line) {
    const { top, bottom } = line.element.getBoundingClientRect();
    return bottom > this.free.top && top < this.free.bottom;
  }

  /** Scroll a line into view. If it is too tall for that, show the notes that `matter`. */
  reveal(line, matter, behavior = "instant") {
    this.following = true;
    const { free } = this;
    const { top, bottom } = line.element.getBoundingClientRect();
    if (top >= free.top && bottom <= free.bottom) return;
    let distance = top - free.top - GAP_PIXELS;
    const notes = this.page.view.notesOnScreen(line).filter(({ note }) => matter(note));
    if (bottom - distance > free.bottom && notes.length) {
      // The line's heading stays under the controls, and covers the music too.
      const ceiling = free.top + line.element.firstElementChild.offsetHeight;
      const most = Math.min(...notes.map((note) => note.top)) - AROUND_NOTES_PIXELS - ceiling;
      const fewest = Math.max(...notes.map((note) => note.bottom)) + AROUND_NOTES_PIXELS - free.bottom;
      const fillsWindow = top <= free.top + 2 * GAP_PIXELS && bottom >= free.bottom - 2 * GAP_PIXELS;
      if (fillsWindow && fewest <= 0 && most >= 0) return;
      if (fewest > most) distance = most;
      else if (fewest > distance) distance = clamp(bottom - free.bottom + GAP_PIXELS, fewest, most);
    }
    scrollBy({ top: distance, behavior });
  }
}
