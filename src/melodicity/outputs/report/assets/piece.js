/* The analysed piece, as data.py writes it. Times are quarter notes unless their name says seconds. */

import { interpolate, stretchAt } from "./numbers.js";

const SEMITONES_OF_STEPS = [0, 2, 4, 5, 7, 9, 11];
const USUAL_NAMES = ["C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B"];

export function usualName(pitch) {
  return `${USUAL_NAMES[pitch % 12]}${Math.floor(pitch / 12) - 1}`;
}

export class Piece {
  constructor(data) {
    Object.assign(this, data);
    this.end = this.bars.edges.at(-1);
    this.barStarts = this.bars.edges.slice(0, -1);
  }

  secondsAt(time) {
    return interpolate(time, this.tempo.time, this.tempo.seconds);
  }

  timeAt(seconds) {
    return interpolate(seconds, this.tempo.seconds, this.tempo.time);
  }

  barAt(time) {
    return stretchAt(this.barStarts, time);
  }

  roleOf(note) {
    return this.roles[this.answer.role[note]];
  }

  /** The CSS classes that give a note its look. */
  classesOf(note) {
    const columns = { interlude: this.answer.interlude, singer: this.answer.singer, muted: this.notes.muted };
    return ["note", this.roleOf(note), ...Object.keys(columns).filter((name) => columns[name][note])].join(" ");
  }

  /** The sounding pitch, spelt as in the score where there is one. */
  pitchName(note) {
    const [pitch, diatonic] = [this.notes.pitch[note], this.notes.diatonic[note]];
    if (!this.notes.pitched[note]) return `drum ${pitch}`;
    if (diatonic < 0) return usualName(pitch);
    const [octave, step] = [Math.floor(diatonic / 7), diatonic % 7];
    const sharps = pitch - 12 * (octave + 1) - SEMITONES_OF_STEPS[step];
    return `${"CDEFGAB"[step]}${(sharps > 0 ? "♯" : "♭").repeat(Math.abs(sharps))}${octave}`;
  }

  describeBar(bar) {
    return `Bar ${this.bars.number[bar]}: ${this.answer.layers[bar] || "silence"}`;
  }

  describeNote(note) {
    const { notes, answer } = this;
    const place = `${this.parts[notes.part[note]]}, bar ${this.bars.number[this.barAt(notes.onset[note])]}`;
    const role = this.roleOf(note) + (answer.interlude[note] ? ", in an interlude" : "");
    const why = answer.corrected[note] ? "as corrected" : `chance of melody ${answer.probability[note]}%`;
    return `${this.pitchName(note)} · ${place} · ${role} (${why})${notes.muted[note] ? " · muted in the file" : ""}`;
  }
}
