/* The way through the written music, with or without its repeats. Seconds count from the start of the playing. */

import { countUpTo, EPSILON, least, stretchAt } from "./numbers.js";

export class Route {
  /** `order` lists the bars as they are played. */
  constructor(piece, order) {
    const { edges } = piece.bars;
    this.piece = piece;
    this.stretches = [];
    for (const bar of order) {
      const last = this.stretches.at(-1);
      if (last?.to === edges[bar]) last.to = edges[bar + 1];
      else this.stretches.push({ from: edges[bar], to: edges[bar + 1] });
    }
    this.duration = 0;
    this.starts = [];
    this.sounds = [];
    for (const stretch of this.stretches) {
      stretch.delay = this.duration - piece.secondsAt(stretch.from);
      this.starts.push(this.duration);
      this.duration = piece.secondsAt(stretch.to) + stretch.delay;
      this.addSounds(stretch);
    }
  }

  /** A note that is tied over a jump ends at the jump. */
  addSounds({ from, to, delay }) {
    const { piece } = this;
    const { onset, end } = piece.notes;
    const stop = to < piece.end ? countUpTo(onset, to - EPSILON) : onset.length;
    for (let note = countUpTo(onset, from - EPSILON); note < stop; note++) {
      const [start, finish] = [onset[note], Math.min(end[note], to)].map((time) => piece.secondsAt(time) + delay);
      this.sounds.push({ note, start, stop: finish });
    }
  }

  timeAt(seconds) {
    return this.piece.timeAt(seconds - this.stretches[stretchAt(this.starts, seconds)].delay);
  }

  /** When a written time is played: the pass closest to the seconds `near`. Undefined if it never is. */
  secondsAt(time, near) {
    const passes = this.stretches.filter(({ from, to }) => from <= time + EPSILON && time + EPSILON < to);
    const moments = passes.map(({ delay }) => this.piece.secondsAt(time) + delay);
    return least(moments, (seconds) => Math.abs(seconds - near));
  }
}
