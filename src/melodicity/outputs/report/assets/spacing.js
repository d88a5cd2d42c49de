/* Cuts the piano roll into lines, and spaces each so that every syllable has room under its note. Lengths are pixels. */

import { clamp, countUpTo, EPSILON, interpolate } from "./numbers.js";

const LEFT_MARGIN = 24;
const PIXELS_A_SECOND = 66;
const PIXELS_A_QUARTER = { fewest: 25, most: 100 };
const TIGHTEST = 0.85; // of the usual spacing, to which the rest of a line gives way to words
const MOST_LINES = 2000;
const LYRIC_FONT = '14px Georgia, "Times New Roman", serif';
const SYLLABLE_GAP = 5;

/** Lines with their `bars`, `times` and `xs` as `View` takes them, and their `syllables` as {time, rows}. */
export function rollLines(piece, width) {
  const room = width - LEFT_MARGIN - 1;
  const { span, upbeat } = usualLine(piece, room);
  const syllables = measured(piece.lyrics, room / 2);
  const sung = syllables.map(({ time }) => time);
  const { edges, number } = piece.bars;
  const lines = [];
  for (let start = 0; start < piece.end; ) {
    const within = (times, stop) => [countUpTo(times, start - EPSILON), countUpTo(times, stop - EPSILON)];
    const wordsBefore = (stop) => syllables.slice(...within(sung, stop));
    const fits = (stop) =>
      stop > start && spaced(start, stop, wordsBefore(stop), (TIGHTEST * room) / span).at(-1).x <= room;
    // A line ends at a bar line if it can. A bar that is too long or too wordy is cut.
    const reach = Math.min(start + span, piece.end);
    const cuts = [...sung.slice(...within(sung, reach)), reach];
    const stop = edges.slice(...within(edges, start + span + upbeat)).findLast(fits) ?? cuts.findLast(fits) ?? reach;

    const words = wordsBefore(stop);
    const loosest = room / (stop < piece.end ? stop - start : span);
    const knots = spaced(start, stop, words, widestScale(start, stop, words, room, loosest));
    const [times, xs] = [knots.map(({ time }) => time), knots.map(({ x }) => LEFT_MARGIN + x)];
    const bars = [];
    for (let bar = piece.barAt(start); bar < number.length && (edges[bar] < stop || !bars.length); bar++) {
      bars.push({ bar, left: interpolate(edges[bar], times, xs), right: interpolate(edges[bar + 1], times, xs) });
    }
    lines.push({ width, bars, times, xs, syllables: words });
    start = stop;
  }
  return lines;
}

/** The quarter notes in a line without words: 1, 2, 4, 8… bars. A line stretches a little for an upbeat. */
function usualLine(piece, room) {
  const { edges, number } = piece.bars;
  const lengths = number.map((_, bar) => edges[bar + 1] - edges[bar]).sort((a, b) => a - b);
  const usualBar = lengths[lengths.length >> 1] || 4;
  const { fewest, most } = PIXELS_A_QUARTER;
  const wanted = room / clamp((PIXELS_A_SECOND * piece.secondsAt(piece.end)) / piece.end, fewest, most);
  const doublings = Math.round(Math.log2(wanted / usualBar));
  const fitting = doublings < -1 ? wanted : usualBar * 2 ** Math.max(doublings, 0);
  const span = Math.max(Math.min(fitting, piece.end), piece.end / MOST_LINES);
  return { span, upbeat: 0.51 * Math.min(usualBar, span) };
}

/** The x of the start, of each syllable and of the stop, at `scale` pixels to a quarter where words need no more. */
function spaced(start, stop, syllables, scale) {
  const knots = [{ time: start, x: 0, width: 0 }];
  for (const { time, width } of [...syllables, { time: stop }]) {
    const last = knots.at(-1);
    if (time - last.time < EPSILON && width) last.width = width;
    else knots.push({ time, width, x: last.x + Math.max(scale * (time - last.time), last.width) });
  }
  return knots;
}

/** By bisection, the greatest scale up to `limit` at which the line fits in `room`. */
function widestScale(start, stop, syllables, room, limit) {
  let [low, high] = [0, limit];
  while (high - low > limit / 4096) {
    const middle = (low + high) / 2;
    if (spaced(start, stop, syllables, middle).at(-1).x <= room) low = middle;
    else high = middle;
  }
  return low;
}

/** Each syllable with its width. Some files put a whole sentence on one note: that is wrapped to the width `most`. */
function measured(lyrics, most) {
  const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font: LYRIC_FONT });
  const widthOf = (text) => pen.measureText(text).width + SYLLABLE_GAP;
  return lyrics.map(([time, text]) => {
    const rows = [""];
    for (const word of text.split(/(?<= )/)) {
      for (const piece of widthOf(word) > most ? word : [word]) {
        if (rows.at(-1) && widthOf(rows.at(-1) + piece) > most) rows.push("");
        rows[rows.length - 1] += piece;
      }
    }
    return { time, rows, font: LYRIC_FONT, width: Math.max(...rows.map(widthOf)) };
  });
}
