/* Hands the notes to the synthesiser just ahead of time, and knows where the music is. */

import { EPSILON } from "./numbers.js";
import { Route } from "./route.js";
import { sharedSynth } from "./synth.js";

const LOOK_AHEAD_SECONDS = 0.6;
const SHORTEST_SECONDS = 0.06;
const QUIETEST_DECIBELS = -30;
const MELODY_DECIBELS = 4; // the tune stands a little forward

export class Player {
  constructor(piece, onend) {
    this.piece = piece;
    this.onend = onend;
    this.listen = "all";
    this.speed = 1;
    this.playing = false;
    this.from = 0;
    this.written = new Route(piece, piece.bars.number.keys());
    this.played = piece.bars.order ? new Route(piece, piece.bars.order) : this.written;
    this.route = this.played;
  }

  /** Seconds into the route, at the piece's own tempo. */
  get seconds() {
    if (!this.playing) return this.from;
    const passed = Math.max(this.synth.context.currentTime - this.since, 0);
    return Math.min(this.from + passed * this.speed, this.route.duration);
  }

  /** The place in the written music. */
  get time() {
    return this.route.timeAt(this.seconds);
  }

  get repeats() {
    return this.route === this.played;
  }

  play() {
    this.synth = sharedSynth();
    this.synth.open(this.piece.parts.length, this.volume());
    this.playing = true;
    this.since = this.synth.context.currentTime + 0.1;
    const { sounds } = this.route;
    for (this.next = 0; sounds[this.next]?.start < this.from - EPSILON; this.next++) {
      const held = sounds[this.next];
      if (held.stop > this.from + SHORTEST_SECONDS && this.piece.notes.pitched[held.note]) this.sound(held);
    }
    this.timer = setInterval(() => this.schedule(), 100);
    this.schedule();
  }

  pause() {
    if (!this.playing) return;
    this.from = this.seconds;
    this.playing = false;
    clearInterval(this.timer);
    this.synth.close();
  }

  /** Set `listen` or `speed`, or just take up new roles, and carry on if the music is playing. */
  change(settings = {}) {
    const { playing } = this;
    this.pause();
    Object.assign(this, settings);
    if (playing) this.play();
  }

  /** Go to a written time, in the pass closest to the seconds `near`. A bar that the repeats skip turns them off. */
  goTo(time, { near = 0, repeats = this.repeats } = {}) {
    const route = repeats && this.played.secondsAt(time, near) !== undefined ? this.played : this.written;
    this.change({ route, from: route.secondsAt(time, near) ?? 0 });
  }

  schedule() {
    const { sounds, duration } = this.route;
    const horizon = this.seconds + LOOK_AHEAD_SECONDS * this.speed;
    while (sounds[this.next]?.start < horizon) this.sound(sounds[this.next++]);
    if (this.synth.context.currentTime > this.clockAt(duration) + 0.3) {
      this.pause();
      this.from = 0;
      this.onend();
    }
  }

  clockAt(seconds) {
    return this.since + (seconds - this.from) / this.speed;
  }

  isHeard(note) {
    const role = this.piece.roleOf(note);
    // Karaoke files often mute the tune, and whoever asks for the melody alone wants to hear it.
    if (this.listen === "melody") return role === "melody";
    if (this.piece.notes.muted[note]) return false;
    if (this.listen === "karaoke") return !this.piece.answer.singer[note];
    // A doubling is the tune over again, so it goes when the melody is taken out.
    return this.listen === "all" || (role !== "melody" && role !== "doubling");
  }

  sound({ note, start, stop }) {
    if (!this.isHeard(note)) return;
    const { part, pitch, pitched, program, level, muted } = this.piece.notes;
    const sings = this.piece.roleOf(note) === "melody";
    // Half of the written range of levels is enough for small loudspeakers.
    const written = muted[note] ? QUIETEST_DECIBELS / 2 : Math.max(level[note], QUIETEST_DECIBELS);
    const gain = 10 ** ((written / 2 + (sings ? MELODY_DECIBELS : 0)) / 20);
    const voice = { part: part[note], pitch: pitch[note], program: program[note], level: gain, sings };
    const grace = pitched[note] && stop === start;
    const due = this.clockAt(Math.max(start, this.from)) - (grace ? SHORTEST_SECONDS : 0);
    const attack = Math.max(due, this.synth.context.currentTime);
    if (pitched[note]) this.synth.tone(voice, attack, Math.max(this.clockAt(stop) - 0.02, attack + SHORTEST_SECONDS));
    else this.synth.hit(voice, attack);
  }

  /** A level at which a solo and an orchestra are about equally loud. */
  volume() {
    let sounding = 0;
    for (const { note, start, stop } of this.route.sounds) if (this.isHeard(note)) sounding += stop - start;
    return 0.3 / Math.sqrt(Math.max(sounding / this.route.duration || 0, 1.5));
  }
}
