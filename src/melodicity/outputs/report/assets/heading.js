/* What stands over a line of music: its layers and its bar numbers. */

import { htmlElement, percent } from "./elements.js";

const LETTER_PIXELS = 7.2;
const LAYER_ROWS = 2; // as many as page.css makes room for
const NUMBER_PIXELS = 24;

/** For a line that is `pixels` wide. */
export function heading(piece, line, pixels) {
  const pixelsOf = ({ left, right }) => ((right - left) * pixels) / line.width;
  return htmlElement("div", "heading", layerStrip(piece, line, pixelsOf), numberStrip(piece, line, pixelsOf));
}

/** The layer notation, written once over each run of bars that share it. */
function layerStrip({ answer }, line, pixelsOf) {
  const cells = joined(line.bars.map((cell) => ({ ...cell, text: answer.layers[cell.bar] })));
  for (const cell of cells) {
    const room = LAYER_ROWS * (pixelsOf(cell) / LETTER_PIXELS - 4);
    if (cell.text.length > room) cell.text = answer.briefLayers[cell.bar];
  }
  return strip("layers", line, joined(cells));
}

function numberStrip({ bars }, line, pixelsOf) {
  const wide = line.bars.filter((cell, index) => !index || pixelsOf(cell) > NUMBER_PIXELS);
  const cells = wide.map(({ bar, left }, index) => ({
    text: bars.number[bar],
    left,
    right: wide[index + 1]?.left ?? line.bars.at(-1).right,
  }));
  return strip("numbers", line, cells);
}

/** The cells, with neighbours that have the same text made one. */
function joined(cells) {
  const runs = [];
  for (const cell of cells) {
    if (runs.at(-1)?.text === cell.text) runs.at(-1).right = cell.right;
    else runs.push({ ...cell });
  }
  return runs;
}

/** A row of texts above a line, each from its `left` to its `right`. */
function strip(className, line, cells) {
  const row = htmlElement("div", className);
  row.style.paddingLeft = percent(cells[0].left / line.width);
  row.style.paddingRight = percent(Math.max(1 - cells.at(-1).right / line.width, 0));
  for (const { text, left, right } of cells) {
    const cell = row.appendChild(htmlElement("span", "", htmlElement("span", "", text)));
    cell.style.flexGrow = right - left;
  }
  return row;
}
