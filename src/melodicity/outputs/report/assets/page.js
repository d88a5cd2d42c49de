/* Joins the controls, the map, the views and the player of the piece whose markup is in the document. */

import { NoteChoice } from "./choice.js";
import { byId } from "./elements.js";
import { listenToKeys } from "./keys.js";
import { BarMap } from "./map.js";
import { clamp, least } from "./numbers.js";
import { Player } from "./player.js";
import { RollView } from "./roll.js";
import { ScoreView } from "./score.js";
import { Scroller } from "./scroller.js";

/** In a narrower window, the words of the wide engraving would be under 11 pixels high. */
const NARROW_PIXELS = 760;
const PRINTED_PIXELS = 1000;

export function windowLayout() {
  return innerWidth < NARROW_PIXELS ? "narrow" : "wide";
}

export class Page {
  constructor(piece) {
    this.piece = piece;
    this.closing = new AbortController();
    this.form = byId("controls");
    this.fields = this.form.elements;
    this.player = new Player(piece, () => this.showPlayer());
    this.map = new BarMap(piece, (bar) => this.goToBar(bar));
    this.choice = new NoteChoice(this);
    this.scroller = new Scroller(this, this.closing.signal);
    this.views = new Map();
    this.printedSystems = [...byId("score").children];
    /** Called with "wide" or "narrow" when that engraving is wanted and the piece does not have it. */
    this.onlayout = undefined;
    this.listenToControls();
    this.listenToMusic();
    listenToKeys(this, this.closing.signal);
    this.fields.view[0].disabled = true;
    this.fields.view.value = "roll";
    this.offerKaraoke();
    this.chooseTextures();
    this.addEngravings(piece.engravings);
  }

  pause() {
    this.player.pause();
    this.showPlayer();
  }

  close() {
    this.pause();
    this.sizes.disconnect();
    this.view.hide();
    this.closing.abort();
  }

  get viewName() {
    return this.fields.view.value;
  }

  get pixels() {
    return byId("views").clientWidth;
  }

  listenToControls() {
    const { fields, player } = this;
    const actions = {
      bar: () => this.goToBar(Number(fields.bar.value)),
      listen: () => player.change({ listen: fields.listen.value }),
      speed: () => player.change({ speed: Number(fields.speed.value) }),
      repeats: () => player.goTo(player.time, { repeats: fields.repeats.checked }),
      texture: () => this.chooseTextures(),
      view: () => this.showView(),
    };
    fields.bar.max = this.piece.bars.number.length - 1;
    byId("repeats").hidden = !this.piece.bars.order;
    this.form.oninput = ({ target }) => {
      actions[target.name]();
      this.showPlayer();
    };
    fields.play.onclick = () => {
      if (player.playing) player.pause();
      else player.play();
      this.showPlayer();
      if (player.playing) this.reveal();
    };
    fields.more.onclick = () => fields.more.setAttribute("aria-expanded", this.form.classList.toggle("unfolded"));
  }

  listenToMusic() {
    const { signal } = this.closing;
    const views = byId("views");
    const lineUnder = ({ target }) => this.view.lineOf.get(target.closest(".line"));
    views.onclick = (event) => {
      const line = lineUnder(event);
      if (!line) return;
      this.choice.click(line, event);
      this.goTo(this.piece.bars.edges[this.view.barUnder(line, event.clientX)], { near: this.player.seconds });
    };
    views.onmousemove = (event) => {
      const note = event.target.closest("[data-note]")?.dataset.note;
      const bar = event.target.closest(".heading") && this.view.barUnder(lineUnder(event), event.clientX);
      views.title = note ? this.piece.describeNote(note) : bar === null ? "" : this.piece.describeBar(bar);
    };
    this.sizes = new ResizeObserver(() => {
      views.style.setProperty("--controls", `${this.form.offsetHeight}px`);
      // Not now, since a new layout changes the sizes that are being observed.
      requestAnimationFrame(
        () => signal.aborted || this.printing || this.shownPixels === this.pixels || this.showView(),
      );
    });
    for (const element of [this.form, views]) this.sizes.observe(element);
    for (const type of ["beforeprint", "afterprint"]) {
      addEventListener(type, () => this.showForPaper(type === "beforeprint"), { signal });
    }
  }

  showForPaper(printing) {
    this.printing = printing;
    this.showView();
    if (printing) this.view.refresh(this.view.lines);
  }

  /** Show the chosen view, laid out for the width that there is. */
  showView() {
    this.shownPixels = this.pixels;
    const view = this.viewFor(this.printing ? PRINTED_PIXELS : this.pixels);
    if (view === this.view) return;
    const wasVisible = this.line && byId("views").getBoundingClientRect().top < 0 && this.scroller.isVisible(this.line);
    this.view?.hide();
    byId("score").hidden = true;
    this.view = view;
    view.show();
    this.showPlayer();
    if (wasVisible && !this.printing) this.reveal();
    this.refreshView();
    view.refresh([this.line]);
  }

  viewFor(pixels) {
    const { piece, views } = this;
    if (this.viewName === "roll") {
      if (views.get("roll")?.lines[0].width !== pixels) views.set("roll", new RollView(piece, byId("roll"), pixels));
      return views.get("roll");
    }
    let layout = this.printing ? "wide" : windowLayout();
    if (!piece.engravings[layout]) {
      this.onlayout?.(layout);
      [layout] = Object.keys(piece.engravings);
    }
    const elements = layout === "wide" ? this.printedSystems : [];
    if (!views.has(layout)) views.set(layout, new ScoreView(piece, byId("score"), piece.engravings[layout], elements));
    return views.get(layout);
  }

  /** Take engravings, by layout. The first replaces the piano roll, if it suits the width. */
  addEngravings(systems) {
    const engravings = Object.assign(this.piece.engravings, systems);
    const [score] = this.fields.view;
    if (score.disabled && engravings[windowLayout()]) score.checked = true;
    score.disabled = !Object.keys(engravings).length;
    this.showView();
  }

  /** Take new roles, with the markup that shows them by the id of its place. */
  showAnswer({ answer, markup }) {
    this.piece.answer = answer;
    for (const [id, html] of Object.entries(markup)) byId(id).innerHTML = html;
    this.bar = undefined;
    this.offerKaraoke();
    this.player.change();
    this.choice.show();
    this.showPosition();
  }

  /** Without interludes, karaoke is the same as the music without its melody. */
  offerKaraoke() {
    byId("karaoke").hidden = !this.piece.answer.interlude.includes(1) && this.player.listen !== "karaoke";
  }

  chooseTextures() {
    const chosen = new FormData(this.form).getAll("texture");
    this.textures = this.piece.textures.filter(({ kind }) => chosen.includes(kind));
    if (this.view) this.refreshView();
  }

  refreshView() {
    Object.assign(this.view, { textures: this.textures, chosen: this.choice.notes }).refresh();
  }

  goTo(time, options) {
    this.player.goTo(time, options);
    this.showPlayer();
  }

  goToBar(bar, options) {
    const { edges, number } = this.piece.bars;
    this.goTo(edges[clamp(bar, 0, number.length - 1)], options);
    this.reveal();
  }

  /** Bring the cursor into view, at the staff that has the tune in its bar, or else had it last or has it next. */
  reveal(behavior) {
    const { piece, line } = this;
    const { onset, end } = piece.notes;
    const [from, to] = piece.bars.edges.slice(this.bar, this.bar + 2);
    const tune = this.view
      .boxes(line)
      .map(({ note }) => note)
      .filter((note) => piece.roleOf(note) === "melody");
    const inBar = new Set(tune.filter((note) => onset[note] < to && (end[note] > from || onset[note] >= from)));
    if (!inBar.size) inBar.add(least(tune, (note) => Math.abs(onset[note] - from)));
    this.scroller.reveal(line, (note) => inBar.has(note), behavior);
  }

  showPlayer() {
    const { playing, listen, repeats } = this.player;
    Object.assign(document.body.dataset, { playing, listen });
    this.fields.play.textContent = playing ? "Pause" : "Play";
    this.fields.repeats.checked = repeats;
    this.showPosition();
    cancelAnimationFrame(this.frame);
    if (playing) this.frame = requestAnimationFrame(() => this.follow());
  }

  /** Move with the music, and turn the page unless the reader has scrolled away from it. */
  follow() {
    const { line, bar, scroller } = this;
    this.showPosition();
    const turned = this.line !== line;
    if (turned && scroller.isVisible(line)) scroller.following = true;
    if (scroller.following && (turned || this.bar !== bar)) this.reveal("smooth");
    this.frame = requestAnimationFrame(() => this.follow());
  }

  showPosition() {
    const { piece, player } = this;
    const { time } = player;
    this.line = this.view.moveTo(time);
    const clock = `${minutes(player.seconds / player.speed)} / ${minutes(player.route.duration / player.speed)}`;
    if (clock !== byId("clock").textContent) byId("clock").textContent = clock;
    const bar = piece.barAt(time);
    if (bar === this.bar) return;
    const name = `Bar ${piece.bars.number[bar]}`;
    this.bar = bar;
    this.fields.bar.value = bar;
    this.fields.bar.setAttribute("aria-valuetext", name);
    this.map.moveTo(bar);
    byId("now-bar").textContent = name;
    byId("now-layers").textContent = piece.answer.layers[bar] || "silence";
  }
}

function minutes(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}
