/* A small synthesiser: one oscillator a note, with a spectrum and an envelope for each kind of instrument. */

import { clamp } from "./numbers.js";

// `attack` and `release` are seconds. A struck or plucked sound dies away with the time constant `decay`.
const TIMBRES = {
  piano: { partials: [1, 0.55, 0.3, 0.2, 0.12, 0.08, 0.04, 0.03, 0.015], attack: 0.004, decay: 0.9, release: 0.09 },
  bell: { partials: [1, 0.05, 0.02, 0.3, 0, 0, 0, 0, 0, 0.06], attack: 0.003, decay: 0.5, release: 0.25 },
  plucked: { partials: [1, 0.7, 0.45, 0.22, 0.1, 0.12, 0.08, 0.04], attack: 0.003, decay: 0.6, release: 0.06 },
  bass: { partials: [1, 0.6, 0.28, 0.12, 0.05], attack: 0.008, decay: 1.2, release: 0.04 },
  organ: { partials: [1, 0.6, 0.25, 0.3, 0, 0.08, 0, 0.1], attack: 0.02, release: 0.04 },
  bowed: { partials: [1, 0.52, 0.36, 0.22, 0.17, 0.1, 0.07, 0.04, 0.025, 0.012], attack: 0.045, release: 0.08 },
  voice: { partials: [1, 0.45, 0.22, 0.05, 0.04, 0.05, 0.02], attack: 0.05, release: 0.08 },
  brass: { partials: [1, 0.7, 0.45, 0.25, 0.12, 0.06, 0.03], attack: 0.035, release: 0.06 },
  reed: { partials: [1, 0.3, 0.55, 0.15, 0.22, 0.05, 0.07], attack: 0.025, release: 0.05 },
  flute: { partials: [1, 0.25, 0.08, 0.03], attack: 0.04, release: 0.06 },
};

// The first General MIDI program of each range. A note with no program has -1.
// biome-ignore format: a table
const TIMBRE_FROM = [
  [-1, "piano"], [8, "bell"], [16, "organ"], [24, "plucked"], [32, "bass"], [40, "bowed"], [45, "plucked"],
  [47, "bass"], [48, "bowed"], [52, "voice"], [55, "brass"], [64, "reed"], [72, "flute"], [80, "reed"],
  [88, "voice"], [104, "plucked"], [109, "reed"], [112, "bell"],
];

// General MIDI drum keys: a falling `tone` in hertz, a band of `noise`, or both. The last is for all others.
const DRUMS = [
  { keys: [35, 36], tone: 120, decay: 0.07, level: 1.6 },
  { keys: [37, 38, 39, 40], tone: 220, noise: 2500, decay: 0.045, level: 0.7 },
  { keys: [41, 43, 45, 47, 48, 50, 60, 61, 62, 63, 64], tone: 190, decay: 0.09, level: 0.8 },
  { keys: [46, 49, 51, 52, 53, 55, 57, 59], noise: 8000, decay: 0.16, level: 0.25 },
  { noise: 9000, decay: 0.018, level: 0.35 },
];

let shared;

/** Browsers allow a page few audio contexts, and start one only after a click or a key. */
export function sharedSynth() {
  shared ??= new Synth(new AudioContext({ latencyHint: "playback" }));
  shared.context.resume();
  return shared;
}

class Synth {
  constructor(context) {
    this.context = context;
    this.waves = new Map();
    for (const timbre of Object.values(TIMBRES)) {
      this.waves.set(timbre, new PeriodicWave(context, { imag: [0, ...timbre.partials] }));
    }
    this.noise = this.noiseBuffer(() => 1);
    this.output = new DynamicsCompressorNode(context, { threshold: -9, knee: 6, ratio: 12 });
    this.output.connect(context.destination);
    this.room = new ConvolverNode(context, { buffer: this.noiseBuffer((time) => Math.exp(-4.5 * time)) });
    this.room
      .connect(new BiquadFilterNode(context, { frequency: 3000 }))
      .connect(new GainNode(context, { gain: 0.45 }))
      .connect(this.output);
    this.vibrato = new GainNode(context, { gain: 9 });
    const wobble = new OscillatorNode(context, { frequency: 5.3 });
    wobble.connect(this.vibrato);
    wobble.start();
  }

  noiseBuffer(envelope) {
    const { sampleRate } = this.context;
    const buffer = new AudioBuffer({ numberOfChannels: 2, length: 1.5 * sampleRate, sampleRate });
    for (const channel of [0, 1]) {
      const samples = buffer.getChannelData(channel);
      for (let i = 0; i < samples.length; i++) samples[i] = (2 * Math.random() - 1) * envelope(i / sampleRate);
    }
    return buffer;
  }

  /** Start a new mix, with the parts spread from left to right. */
  open(parts, volume) {
    this.mix = new GainNode(this.context, { gain: volume });
    this.mix.connect(this.output);
    this.mix.connect(this.room);
    this.seats = Array.from({ length: parts }, (_, part) => {
      const seat = new StereoPannerNode(this.context, { pan: (part + 0.5) / parts - 0.5 });
      seat.connect(this.mix);
      return seat;
    });
  }

  /** Fade out the mix, with whatever is sounding or waiting in it. */
  close() {
    const { mix } = this;
    mix.gain.setTargetAtTime(0, this.context.currentTime, 0.015);
    setTimeout(() => mix.disconnect(), 200);
  }

  tone({ part, pitch, program, level, sings }, start, stop) {
    const { context } = this;
    const timbre = TIMBRES[TIMBRE_FROM.findLast(([first]) => first <= program)[1]];
    const frequency = 440 * 2 ** ((pitch - 69) / 12);
    const oscillator = new OscillatorNode(context, { frequency, periodicWave: this.waves.get(timbre) });
    const envelope = new GainNode(context, { gain: 0 });
    // High notes sound louder than low ones of the same amplitude.
    const peak = level * clamp((330 / frequency) ** 0.25, 0.5, 1.2) * (timbre.decay ? 1.5 : 1);
    const top = start + Math.min(timbre.attack, (stop - start) / 2);
    envelope.gain.setValueAtTime(0, start).linearRampToValueAtTime(peak, top);
    if (timbre.decay) {
      const decay = timbre.decay * Math.sqrt(262 / frequency);
      const damper = new BiquadFilterNode(context, { frequency: Math.min(10 * frequency, 9000), Q: 0 });
      damper.frequency.automationRate = "k-rate";
      damper.frequency.setTargetAtTime(Math.min(2 * frequency + 200, 9000), top, decay / 2);
      envelope.gain.setTargetAtTime(0, top, decay);
      oscillator.connect(damper).connect(envelope);
    } else {
      envelope.gain.setTargetAtTime(0.7 * peak, top, 0.4);
      oscillator.connect(envelope);
      if (sings) {
        this.vibrato.connect(oscillator.detune);
        oscillator.onended = () => this.vibrato.disconnect(oscillator.detune);
      }
    }
    envelope.gain.setTargetAtTime(0, stop, timbre.release / 2);
    envelope.connect(this.seats[part]);
    oscillator.start(start);
    oscillator.stop(stop + 3.5 * timbre.release);
  }

  hit({ part, pitch, level }, start) {
    const { context } = this;
    const drum = DRUMS.find(({ keys }) => !keys || keys.includes(pitch));
    const envelope = new GainNode(context, { gain: level * drum.level });
    envelope.gain.setTargetAtTime(0, start, drum.decay);
    envelope.connect(this.seats[part]);
    const sources = [];
    if (drum.tone) {
      const skin = new OscillatorNode(context, { frequency: drum.tone });
      skin.frequency.setTargetAtTime(0.45 * drum.tone, start, drum.decay / 2);
      skin.connect(envelope);
      sources.push(skin);
    }
    if (drum.noise) {
      const rattle = new AudioBufferSourceNode(context, { buffer: this.noise });
      rattle.connect(new BiquadFilterNode(context, { type: "bandpass", frequency: drum.noise })).connect(envelope);
      sources.push(rattle);
    }
    for (const source of sources) {
      source.start(start);
      source.stop(start + 7 * drum.decay);
    }
  }
}
