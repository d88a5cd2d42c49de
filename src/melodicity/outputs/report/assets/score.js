/* The engraved score: one line for each system. */

import { svgElement } from "./elements.js";
import { grouped } from "./numbers.js";
import { View } from "./view.js";

/** Verovio's distance between two staff lines. */
const SPACE = 180;
const HEAD_WIDTH = 1.25 * SPACE;
const SMALLEST_TAG_PIXELS = 9;

export class ScoreView extends View {
  /** `elements` are those of the systems that stand in the page already, for readers without JavaScript. */
  constructor(piece, container, systems, elements = []) {
    const lines = systems.map((system, index) => ({ ...system, element: elements[index] }));
    super(piece, container, lines);
  }

  draw({ sheet, svg }) {
    const { piece } = this;
    if (!sheet.querySelector(".engraving")) sheet.insertAdjacentHTML("afterbegin", svg);
    for (const note of sheet.querySelectorAll("[data-note]")) {
      restyle(note, piece.classesOf(note.dataset.note));
    }
    // Stems and beams take the colour of their notes, if those agree.
    for (const group of sheet.querySelectorAll(".joined")) {
      const roles = new Set([...group.querySelectorAll("[data-note]")].map((note) => piece.roleOf(note.dataset.note)));
      restyle(group, roles.size === 1 ? `joined ${[...roles]}` : "joined");
    }
  }

  boxes(line) {
    line.boxes ??= line.heads.map(([note, x, y, staffTop]) => {
      return { note, x, y: y - SPACE / 2, width: HEAD_WIDTH, height: SPACE, staffTop };
    });
    return line.boxes;
  }

  /** A box round the passage, on each staff that it touches. Each kind has its own margin, so boxes nest. */
  outlines(line, boxes, margin) {
    const size = Math.max(1.3 * SPACE, (SMALLEST_TAG_PIXELS * line.width) / this.pixels);
    return grouped(boxes, ({ staffTop }) => staffTop).map((heads) => {
      const xs = heads.map(({ x }) => x);
      const ys = [...heads.map(({ y }) => y + SPACE / 2), heads[0].staffTop, heads[0].staffTop + 4 * SPACE];
      const x = Math.min(...xs) - (0.3 + margin / 3) * SPACE;
      const y = Math.min(...ys) - margin * SPACE;
      const width = Math.max(...xs) + (1.5 + margin / 3) * SPACE - x;
      const height = Math.max(...ys) + margin * SPACE - y;
      const shape = svgElement("rect", { x, y, width, height, rx: 0.7 * SPACE, "stroke-width": SPACE / 7 });
      return { shape, x: x + SPACE / 3, y: y - SPACE / 3, size, room: width };
    });
  }
}

/** Setting a class makes the browser draw the element again, even if it is the same one. */
function restyle(element, classes) {
  if (element.getAttribute("class") !== classes) element.setAttribute("class", classes);
}
