/* The map of parts and bars, which display.py draws: where a pointer is on it, and where the music is. */

import { byId, htmlElement, percent } from "./elements.js";
import { clamp } from "./numbers.js";

export class BarMap {
  constructor(piece, onpick) {
    this.piece = piece;
    this.element = byId("map");
    this.marker = Object.assign(htmlElement("div"), { id: "map-bar" });
    this.element.onclick = (event) => event.target.closest(".plot") && onpick(this.cellUnder(event).bar);
    this.element.onmousemove = (event) => {
      this.plot.title = piece.describeBar(this.cellUnder(event).bar);
    };
  }

  /** A correction draws the plot anew. */
  get plot() {
    return this.element.querySelector(".plot");
  }

  /** The labels of the rows, whose `dataset` gives the part and, for a hand, the staff. */
  get rows() {
    return [...this.element.querySelector(".names").children];
  }

  cellUnder({ clientX, clientY }) {
    const { left, top, width, height } = this.plot.getBoundingClientRect();
    const index = (share, count) => clamp(Math.floor(share * count), 0, count - 1);
    return {
      bar: index((clientX - left) / width, this.piece.bars.number.length),
      row: index((clientY - top) / height, this.rows.length),
    };
  }

  /** Lay an element over the bars from `first` to `last`. */
  cover(element, first, last) {
    const bars = this.piece.bars.number.length;
    Object.assign(element.style, { left: percent(first / bars), width: percent((last - first + 1) / bars) });
    if (element.parentNode !== this.plot) this.plot.append(element);
  }

  moveTo(bar) {
    this.cover(this.marker, bar, bar);
  }
}
