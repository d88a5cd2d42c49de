/* Correcting the open piece: by part, by bars or by notes. The server keeps the steps, and works out the roles. */

import { byId, htmlElement, percent } from "../../outputs/report/assets/elements.js";
import { listenForDrags } from "./dragging.js";
import { counted, problem, toast } from "./messages.js";
import { ask } from "./server.js";

export class Corrector {
  constructor(app, open, history) {
    this.open = open;
    this.page = open.page;
    this.fields = byId("correct").elements;
    this.dragged = Object.assign(htmlElement("div"), { id: "dragged" });
    this.queue = Promise.resolve();
    this.offerBars();
    this.offerNotes();
    this.offerHistory(app);
    this.show(history);
    byId("find-bars").hidden = !app.settings.search;
    byId("find-bars").onclick = () => app.finder.findBars(open, this.bars);
  }

  /** The first and last of the chosen bars. */
  get bars() {
    return [this.fields.first.selectedIndex, this.fields.last.selectedIndex].sort((a, b) => a - b);
  }

  offerBars() {
    const { map, piece } = this.page;
    const { row, role, first, last } = this.fields;
    for (const label of map.rows) row.add(new Option(label.textContent));
    for (const select of [first, last]) for (const number of piece.bars.number) select.add(new Option(number));
    last.selectedIndex = last.length - 1;
    byId("travels").querySelector("small").textContent = "Drag along a part to correct those bars";
    byId("correct").oninput = () => this.showBars();
    byId("correct").onsubmit = (event) => {
      event.preventDefault();
      const { part, staff } = map.rows[row.selectedIndex].dataset;
      const [from, to] = this.bars;
      const bars = to - from + 1 < last.length ? [from, to] : null;
      this.correct({ role: role.value, part: Number(part), staff: staff ? Number(staff) : null, bars });
    };
    listenForDrags(map.element, {
      begins: ({ target }) => target.closest(".plot"),
      onmove: (start, now) => {
        const [from, to] = [start, now].map((event) => map.cellUnder(event));
        row.selectedIndex = from.row;
        [first.selectedIndex, last.selectedIndex] = [from.bar, to.bar].sort((a, b) => a - b);
        this.showBars();
      },
      onend: () => byId("correct").querySelector("[type=submit]").focus(),
    });
  }

  showBars() {
    const { map } = this.page;
    const height = 1 / map.rows.length;
    map.cover(this.dragged, ...this.bars);
    Object.assign(this.dragged.style, {
      top: percent(this.fields.row.selectedIndex * height),
      height: percent(height),
    });
  }

  offerNotes() {
    const { page } = this;
    const { choice } = page;
    const { part, onset, pitch } = page.piece.notes;
    choice.mayAdd = true;
    byId("several").oninput = ({ target }) => {
      choice.alwaysAdds = target.checked;
    };
    for (const button of byId("roles").querySelectorAll("button")) {
      button.title = `Key: ${button.getAttribute("aria-keyshortcuts")}`;
      button.onclick = () => {
        const notes = [...choice.notes].map((note) => [part[note], onset[note], pitch[note]]);
        this.correct({ role: button.value, notes });
      };
    }
    const lasso = Object.assign(htmlElement("div"), { id: "lasso" });
    listenForDrags(byId("views"), {
      begins: ({ pointerType }) => pointerType === "mouse", // a finger scrolls
      onmove: (start, now) => {
        const [left, top] = [Math.min(start.pageX, now.pageX), Math.min(start.pageY, now.pageY)];
        const [width, height] = [Math.abs(start.pageX - now.pageX), Math.abs(start.pageY - now.pageY)];
        lasso.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
        byId("piece").append(lasso);
      },
      onend: (_, { shiftKey }) => {
        const box = lasso.getBoundingClientRect();
        const touches = (its) =>
          its.left < box.right && its.right > box.left && its.top < box.bottom && its.bottom > box.top;
        const lines = page.view.lines.filter(({ element }) => touches(element.getBoundingClientRect()));
        const notes = lines.flatMap((line) => page.view.notesOnScreen(line).filter(touches));
        lasso.remove();
        choice.choose(
          notes.map(({ note }) => note),
          shiftKey,
        );
      },
    });
  }

  offerHistory(app) {
    for (const name of ["undo", "redo"]) byId(name).onclick = () => this.change("POST", name);
    byId("reset").onclick = () => this.correct({ reset: true });
    byId("save-labels").onclick = () =>
      app.downloads.save(["corrections"], [this.open.id]).then(toast, ({ message }) => problem(message));
    const onKey = (event) => {
      const key = event.key.toLowerCase();
      if (!(event.ctrlKey || event.metaKey) || !["y", "z"].includes(key) || event.target.closest("dialog")) return;
      event.preventDefault();
      this.change("POST", key === "y" || event.shiftKey ? "redo" : "undo");
    };
    addEventListener("keydown", onKey, { signal: this.page.closing.signal });
  }

  correct(step) {
    return this.change("POST", "corrections", step);
  }

  /** Ask for a new answer and show it. Changes wait their turn, so that none overtakes another. */
  change(method, action, step) {
    this.queue = this.queue
      .then(async () => {
        const result = await ask(method, `pieces/${this.open.id}/${action}`, step);
        if (this.open.closed) return;
        const focused = document.activeElement.closest(".ranking tr")?.dataset.part;
        this.page.showAnswer(result);
        this.show(result.history);
        if (focused) document.querySelector(`.ranking [data-part="${focused}"] button`).focus({ preventScroll: true });
        if (result.message) toast(result.message);
      })
      .catch((error) => problem(error.message));
    return this.queue;
  }

  show({ undo, redo, count }) {
    Object.assign(byId("undo"), { disabled: !undo, title: undo ? `Undo: ${undo}` : "Nothing to undo" });
    Object.assign(byId("redo"), { disabled: !redo, title: redo ? `Redo: ${redo}` : "Nothing to redo" });
    byId("correction-count").textContent = count
      ? `${counted(count, "correction")}, kept for next time.`
      : "To correct single notes, click them in the music.";
    for (const id of ["save-labels", "reset"]) byId(id).hidden = !count;
    const [heading, ...rows] = document.querySelector(".ranking").rows;
    heading.append(htmlElement("th", "on-screen"));
    for (const row of rows) {
      const cell = Object.assign(row.insertCell(), { className: "on-screen" });
      if (row.querySelector(".drums")) continue;
      const button = cell.appendChild(htmlElement("button", "", "Make tune"));
      button.ariaLabel = `Make ${row.querySelector(".name").textContent} the tune`;
      button.onclick = () => this.correct({ role: "melody", part: Number(row.dataset.part), staff: null, bars: null });
    }
  }
}
