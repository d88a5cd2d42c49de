/* Music laid out in lines, each drawn when it first comes near the window. */

import { htmlElement, percent, svgElement } from "./elements.js";
import { heading } from "./heading.js";
import { marksLayer } from "./marks.js";
import { interpolate, stretchAt } from "./numbers.js";

/**
 * A line has a `width` and a `height` in its own units, its `bars` as {bar, left, right}, and the `times` and `xs`
 * between which the cursor moves. The view gives it an `element`, which holds its `sheet`.
 *
 * A subclass gives:
 * - `draw(line)`, which brings the line's music up to date with the roles;
 * - `boxes(line)`, which lists each note that is drawn as {note, x, y, width, height};
 * - `outlines(line, boxes, margin)`, which lists the shapes that mark a passage, as `marksLayer` takes them.
 */
export class View {
  constructor(piece, container, lines) {
    this.piece = piece;
    this.container = container;
    this.lines = lines;
    this.starts = lines.map((line) => line.times[0]);
    this.textures = [];
    this.chosen = new Set();
    this.here = htmlElement("div", "here");
    this.cursor = htmlElement("div", "cursor");
    for (const line of lines) {
      line.element ??= htmlElement("div", "line", htmlElement("div", "sheet"));
      line.element.style.setProperty("--aspect", line.width / line.height);
      line.sheet = line.element.firstElementChild;
      line.sheet.before(htmlElement("div", "heading"));
      line.shows = {};
    }
    this.lineOf = new Map(lines.map((line) => [line.element, line]));
    const notice = (entries) => {
      for (const { target, isIntersecting } of entries) this.lineOf.get(target).near = isIntersecting;
      this.refresh();
    };
    this.nearWindow = new IntersectionObserver(notice, { rootMargin: "100% 0px" });
  }

  show() {
    this.container.replaceChildren(...this.lines.map((line) => line.element));
    this.container.hidden = false;
    this.pixels = this.container.clientWidth;
    for (const line of this.lines) this.nearWindow.observe(line.element);
  }

  hide() {
    this.nearWindow.disconnect();
    this.container.hidden = true;
  }

  /** Bring the lines up to date with the roles, the `textures` and the `chosen` notes. */
  refresh(lines = this.lines.filter((line) => line.near)) {
    const wanted = { answer: this.piece.answer, textures: this.textures, chosen: this.chosen };
    for (const line of lines) {
      if (line.shows.answer !== wanted.answer) {
        line.element.firstElementChild.replaceWith(heading(this.piece, line, this.pixels));
        this.draw(line);
      }
      if (line.shows.textures !== wanted.textures) this.putLayer(line, "marks", marksLayer(this, line));
      if (line.shows.chosen !== wanted.chosen) this.putLayer(line, "rings", this.rings(line));
      line.shows = wanted;
    }
  }

  putLayer(line, name, shapes) {
    line.sheet.querySelector(`.${name}`)?.remove();
    const viewBox = `0 0 ${line.width} ${line.height}`;
    if (shapes.length) line.sheet.append(svgElement("svg", { class: name, viewBox }, ...shapes));
  }

  rings(line) {
    const gap = (3 * line.width) / this.pixels;
    const boxes = this.chosen.size ? this.boxes(line).filter(({ note }) => this.chosen.has(note)) : [];
    return boxes.map(({ x, y, width, height }) =>
      svgElement("rect", { x: x - gap, y: y - gap, width: width + 2 * gap, height: height + 2 * gap, rx: 2 * gap }),
    );
  }

  lineAt(time) {
    return this.lines[stretchAt(this.starts, time)];
  }

  /** The notes of a line, with their edges in the window. */
  notesOnScreen(line) {
    const sheet = line.sheet.getBoundingClientRect();
    const scale = sheet.width / line.width;
    return this.boxes(line).map(({ note, x, y, width, height }) => ({
      note,
      left: sheet.left + scale * x,
      right: sheet.left + scale * (x + width),
      top: sheet.top + scale * y,
      bottom: sheet.top + scale * (y + height),
    }));
  }

  barUnder(line, clientX) {
    const box = line.sheet.getBoundingClientRect();
    const x = ((clientX - box.left) / box.width) * line.width;
    return (line.bars.find(({ right }) => x < right) ?? line.bars.at(-1)).bar;
  }

  /** Put the cursor at a time, and return the line that it is on. */
  moveTo(time) {
    const line = this.lineAt(time);
    if (this.cursor.parentNode !== line.element) line.element.append(this.here, this.cursor);
    const current = this.piece.barAt(time);
    const { left, right } = line.bars.findLast(({ bar }) => bar <= current) ?? line.bars[0];
    this.here.style.left = percent(left / line.width);
    this.here.style.width = percent((right - left) / line.width);
    this.cursor.style.left = percent(interpolate(time, line.times, line.xs) / line.width);
    return line;
  }
}
