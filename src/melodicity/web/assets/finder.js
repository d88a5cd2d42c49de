/* The dialog that searches a collection by tune. */

import { byId, htmlElement } from "../../outputs/report/assets/elements.js";
import { usualName } from "../../outputs/report/assets/piece.js";
import { sharedSynth } from "../../outputs/report/assets/synth.js";
import { withStatus } from "./messages.js";
import { ask } from "./server.js";

const LOWEST_KEY = 55;
const HIGHEST_KEY = 84;
const FIRST_KEY = 60;
const KEY_SECONDS = 0.4;
const UNLIKELY = 0.05; // a hit's score is the chance that it is the tune

export class Finder {
  constructor(app) {
    this.app = app;
    this.dialog = byId("finder");
    const form = this.dialog.querySelector("form");
    this.notes = form.elements.notes;
    byId("find").hidden = !app.settings.search;
    byId("find").onclick = () => this.show();
    byId("unplay").onclick = () => {
      this.notes.value = this.notes.value.replace(/\S+\s*$/, "");
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      this.search({ notes: this.notes.value }, "these notes");
    };
    this.buildPiano();
  }

  show() {
    this.app.open?.page.pause();
    this.dialog.showModal();
    this.notes.focus();
  }

  buildPiano() {
    const piano = byId("piano");
    for (let pitch = LOWEST_KEY; pitch <= HIGHEST_KEY; pitch++) {
      const name = usualName(pitch);
      const isBlack = /[♯♭]/.test(name);
      const key = htmlElement("button", isBlack ? "black" : "", isBlack ? "" : name);
      Object.assign(key, { type: "button", ariaLabel: name, tabIndex: pitch === FIRST_KEY ? 0 : -1 });
      key.onclick = () => this.play(pitch);
      piano.append(key);
    }
    // One key is in the order of Tab, and the arrows move on from it.
    piano.onkeydown = ({ key, target }) => {
      const next = { ArrowLeft: target.previousElementSibling, ArrowRight: target.nextElementSibling }[key];
      if (!next) return;
      for (const other of piano.children) other.tabIndex = other === next ? 0 : -1;
      next.focus();
    };
  }

  play(pitch) {
    const name = usualName(pitch).replace("♯", "#").replace("♭", "b");
    this.notes.value = `${this.notes.value.trim()} ${name} `.trimStart();
    this.notes.scrollLeft = this.notes.scrollWidth;
    const synth = sharedSynth();
    const now = synth.context.currentTime;
    synth.open(1, 0.25);
    synth.tone({ part: 0, pitch, program: 0, level: 1 }, now, now + KEY_SECONDS);
  }

  findBars({ id, name, page }, bars) {
    const [first, last] = bars.map((bar) => page.piece.bars.number[bar]);
    this.show();
    this.search({ piece: id, bars }, `bars ${first} to ${last} of ${name}`);
  }

  search(query, description) {
    byId("hits").replaceChildren();
    withStatus(byId("finder-status"), "Searching…", async () => {
      const { hits } = await ask("POST", "search", query);
      byId("hits").replaceChildren(...hits.map((hit) => this.row(hit)));
      return hits.length ? `The pieces most like ${description}:` : `Nothing is like ${description}.`;
    });
  }

  row({ key, path, bar, onset, score }) {
    const chance = score < UNLIKELY ? "unlikely" : `${Math.round(100 * score)}% likely`;
    const facts = htmlElement("span", "hint", `bar ${bar} · ${chance}`);
    const button = Object.assign(htmlElement("button", "", htmlElement("b", "", path), facts), { type: "button" });
    button.onclick = () =>
      withStatus(byId("finder-status"), "Opening…", async () => {
        const { added } = await ask("POST", `hits/${key}`);
        this.dialog.close();
        await this.app.go(`#/${added[0]}/${onset}`);
        return "";
      });
    return htmlElement("li", "", button);
  }
}
