/* The piano roll, cut into lines like a score so that it reads and prints like one. Lengths are pixels. */

import { svgElement } from "./elements.js";
import { EPSILON, interpolate, stretchAt } from "./numbers.js";
import { rollLines } from "./spacing.js";
import { View } from "./view.js";

const PITCHES_HEIGHT = 330;
const MOST_A_SEMITONE = 8;
const DRUM_LANE = 30;
const TAG_WIDTH = 70; // enough for who leads; more words would hide the notes
const LYRIC_ROW = 18;
const BLACK_KEYS = [1, 3, 6, 8, 10];

export class RollView extends View {
  constructor(piece, container, width) {
    const scale = rollScale(piece);
    const lines = rollLines(piece, width).map((line) => {
      const rows = Math.max(0, ...line.syllables.map(({ rows }) => rows.length));
      return { ...line, height: scale.floor + rows * LYRIC_ROW + 5, notes: [] };
    });
    super(piece, container, lines);
    this.scale = scale;
    const { onset, end } = piece.notes;
    for (let note = 0; note < onset.length; note++) {
      let index = stretchAt(this.starts, onset[note]);
      do lines[index].notes.push(note);
      while (this.starts[++index] < end[note] - EPSILON);
    }
  }

  boxes(line) {
    const { onset, end, pitch, pitched } = this.piece.notes;
    const { step, y, drumY } = this.scale;
    return line.notes.map((note) => {
      const x = interpolate(onset[note], line.times, line.xs);
      if (!pitched[note]) return { note, x, y: drumY(pitch[note]), width: 3, height: 3 };
      const width = Math.max(interpolate(end[note], line.times, line.xs) - x - 1, 3.5);
      const height = this.piece.roleOf(note) === "melody" ? Math.max(step + 1, 7) : Math.max(step - 0.5, 2);
      return { note, x, y: y(pitch[note]) - height / 2, width, height };
    });
  }

  draw(line) {
    const { piece } = this;
    const svg = svgElement("svg", { class: "roll", viewBox: `0 0 ${line.width} ${line.height}` }, ...this.grid(line));
    // The melody is drawn last, over the rest.
    for (const { note, ...box } of this.boxes(line).sort(
      (a, b) => piece.answer.role[b.note] - piece.answer.role[a.note],
    )) {
      svg.append(svgElement("rect", { class: piece.classesOf(note), "data-note": note, rx: 2, ...box }));
    }
    for (const { time, rows, font } of line.syllables) {
      const x = interpolate(time, line.times, line.xs);
      const spans = rows.map((row) => svgElement("tspan", { x, dy: LYRIC_ROW }, row));
      svg.append(svgElement("text", { class: "lyric", x, y: this.scale.floor, style: `font:${font}` }, ...spans));
    }
    line.sheet.querySelector(".roll")?.remove();
    line.sheet.prepend(svg);
  }

  grid(line) {
    const { low, high, step, y, floor, hasDrums } = this.scale;
    const [left, right] = [line.xs[0], line.xs.at(-1)];
    const labels = hasDrums ? [svgElement("text", { x: 0, y: floor - 11 }, "dr.")] : [];
    let blackKeys = "";
    let octaves = "";
    for (let pitch = low; pitch <= high; pitch++) {
      if (BLACK_KEYS.includes(pitch % 12)) blackKeys += `M${left} ${y(pitch) - step / 2}H${right}v${step}H${left}z`;
      if (pitch % 12 === 0) {
        octaves += `M${left} ${y(pitch) + step / 2}H${right}`;
        labels.push(svgElement("text", { x: 0, y: y(pitch) + 3.5 }, `C${pitch / 12 - 1}`));
      }
    }
    const barLines = [...line.bars.map((bar) => bar.left), right].map((x) => `M${x} 3V${floor}`).join("");
    const paths = Object.entries({ "black-keys": blackKeys, octaves, "bar-lines": barLines });
    return [...paths.map(([name, d]) => svgElement("path", { class: name, d })), ...labels];
  }

  /** A highlighter's stroke through the notes of the passage. */
  outlines(_line, boxes, margin) {
    const thickness = this.scale.step + 5 * margin;
    // Notes stand by pitch within a chord, so the top one is kept.
    const tops = [...new Map(boxes.map((box) => [this.piece.notes.onset[box.note], box])).values()];
    const ends = tops.map(({ x, width }, index) => Math.min(x + width, tops[index + 1]?.x ?? Infinity));
    const points = tops.map(({ x, y, height }, index) => `${x} ${y + height / 2}H${ends[index]}`);
    const shape = svgElement("path", { d: `M${points.join("L")}`, "stroke-width": thickness });
    return [{ shape, x: tops[0].x, y: tops[0].y - thickness / 2, size: 10, room: TAG_WIDTH }];
  }
}

/** The heights that all lines share: pitches at the top, then a lane for drums. */
function rollScale({ notes }) {
  const pitches = new Set(notes.pitch.filter((_, note) => notes.pitched[note]));
  const drums = [...new Set(notes.pitch.filter((_, note) => !notes.pitched[note]))].sort((a, b) => a - b);
  const low = Math.max(Math.min(60, ...pitches) - 2, 0);
  const high = Math.max(60, ...pitches) + 3;
  const step = Math.min(PITCHES_HEIGHT / (high - low + 1), MOST_A_SEMITONE);
  const floor = 3 + step * (high - low + 1) + (drums.length ? DRUM_LANE : 0);
  return {
    low,
    high,
    step,
    floor,
    hasDrums: drums.length > 0,
    y: (pitch) => 3 + step * (high - pitch + 0.5),
    drumY: (key) => floor - 4 - ((DRUM_LANE - 5) * drums.indexOf(key)) / drums.length,
  };
}
