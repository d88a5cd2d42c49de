/* The notes that the reader has chosen by pointer, touch or keys, and the panel that describes them. */

import { byId } from "./elements.js";
import { countUpTo, EPSILON, least } from "./numbers.js";

const REACH_PIXELS = { mouse: 8, touch: 22 };
const CHORD_QUARTERS = 0.05; // played notes this close start together

export class NoteChoice {
  constructor(page) {
    this.page = page;
    this.notes = new Set();
    this.latest = undefined;
    /** Whether Shift adds to the choice, which is of use only where notes can be corrected. */
    this.mayAdd = false;
    /** Whether every choice adds, for those who have no Shift key. */
    this.alwaysAdds = false;
    for (const button of byId("chosen").querySelectorAll("[data-step]")) {
      button.onclick = ({ shiftKey }) => this.step(button.dataset.step, shiftKey);
    }
    byId("unchoose").onclick = () => this.choose([]);
  }

  adds(shift) {
    return this.mayAdd && (shift || this.alwaysAdds);
  }

  choose(notes, shift = false) {
    this.notes = new Set(notes.length && this.adds(shift) ? [...this.notes, ...notes] : notes);
    this.latest = notes.at(-1);
    this.show();
  }

  show() {
    const { size } = this.notes;
    byId("chosen").hidden = !size;
    const described = size ? this.page.piece.describeNote(this.latest) : "";
    byId("chosen-text").textContent = size > 1 ? `${size} notes. The last: ${described}` : described;
    this.page.refreshView();
  }

  /** The note of a line at or near a pointer. A finger reaches further than a mouse. */
  noteUnder(line, { clientX, clientY, pointerType, target }) {
    const exact = target.closest("[data-note]");
    if (exact) return Number(exact.dataset.note);
    const distance = ({ left, right, top, bottom }) =>
      Math.hypot(Math.max(left - clientX, clientX - right, 0), Math.max(top - clientY, clientY - bottom, 0));
    const nearest = least(this.page.view.notesOnScreen(line), distance);
    return nearest && distance(nearest) <= (REACH_PIXELS[pointerType] ?? REACH_PIXELS.mouse) ? nearest.note : undefined;
  }

  click(line, event) {
    const note = this.noteUnder(line, event);
    const adds = this.adds(event.shiftKey);
    if (note === undefined) {
      if (!adds) this.choose([]);
    } else if (adds && this.notes.delete(note)) {
      this.notes = new Set(this.notes);
      this.latest = [...this.notes].at(-1);
      this.show();
    } else this.choose([note], event.shiftKey);
  }

  /** Go to the note "before", "after", "above" or "below". The first step chooses a note at the cursor. */
  step(direction, shift = false) {
    const { page } = this;
    const { onset } = page.piece.notes;
    const note = this.latest === undefined ? this.noteAtCursor() : this.neighbour(direction);
    if (note === undefined) return;
    this.choose([note], shift);
    if (!page.player.playing) page.goTo(onset[note], { near: page.player.seconds });
    page.scroller.reveal(page.view.lineAt(onset[note]), (other) => other === note);
  }

  noteAtCursor() {
    const { piece, player } = this.page;
    const { onset } = piece.notes;
    const first = Math.min(countUpTo(onset, player.time - EPSILON), onset.length - 1);
    const stop = countUpTo(onset, piece.bars.edges[piece.barAt(onset[first]) + 1] - EPSILON);
    for (let note = first; note < stop; note++) if (piece.roleOf(note) === "melody") return note;
    return first < 0 ? undefined : first;
  }

  neighbour(direction) {
    const { onset, end, part, pitch, staff } = this.page.piece.notes;
    const { latest } = this;
    const now = onset[latest];
    if (direction === "above" || direction === "below") {
      // From top to bottom as on the page: by part in a score, and by pitch on the roll.
      const byPart = this.page.viewName === "score";
      const sounding = [...onset.keys()].filter(
        (note) =>
          Math.abs(onset[note] - now) <= CHORD_QUARTERS || (onset[note] < now && end[note] > now + CHORD_QUARTERS),
      );
      sounding.sort((a, b) => (byPart && part[a] - part[b]) || pitch[b] - pitch[a] || a - b);
      return sounding[sounding.indexOf(latest) + (direction === "above" ? -1 : 1)];
    }
    // Along the same staff, to the nearest pitch of the next chord.
    const sign = direction === "after" ? 1 : -1;
    const chord = [];
    for (let note = latest + sign; note >= 0 && note < onset.length; note += sign) {
      if (chord.length && Math.abs(onset[note] - onset[chord[0]]) > CHORD_QUARTERS) break;
      const sameStaff = part[note] === part[latest] && staff[note] === staff[latest];
      if (sameStaff && Math.abs(onset[note] - now) > CHORD_QUARTERS) chord.push(note);
    }
    return least(chord, (note) => Math.abs(pitch[note] - pitch[latest]));
  }
}
