/* The piece that is on the screen: the report's page, with the app's tools put into it. */

import { byId, htmlElement } from "../../outputs/report/assets/elements.js";
import { Page, windowLayout } from "../../outputs/report/assets/page.js";
import { Piece } from "../../outputs/report/assets/piece.js";
import { Corrector } from "./corrector.js";
import { ask } from "./server.js";

/** An engraving that is ready this soon is waited for. Otherwise the piano roll shows first. */
const PATIENCE_MILLISECONDS = 500;

export class OpenPiece {
  static async fetch(id) {
    const content = await ask("GET", `pieces/${id}`);
    if (content.engraved) {
      const layout = windowLayout();
      const engraving = ask("GET", `pieces/${id}/engravings/${layout}`);
      content.engraving = { layout, answer: engraving };
      await Promise.race([engraving.catch(() => {}), new Promise((done) => setTimeout(done, PATIENCE_MILLISECONDS))]);
    }
    return content;
  }

  constructor(app, id, { markup, data, engraving, history, name, formats }) {
    Object.assign(this, { id, name, formats });
    byId("piece").innerHTML = markup;
    for (const tool of byId("tools").content.children) {
      document.querySelector(tool.dataset.into).append(tool.cloneNode(true));
    }
    this.page = new Page(new Piece(data));
    this.corrector = new Corrector(app, this, history);
    byId("download").onclick = () => app.downloads.show();
    this.askedLayouts = new Set();
    this.page.onlayout = (layout) => this.engrave(layout);
    if (engraving) this.engrave(engraving.layout, engraving.answer);
  }

  get closed() {
    return this.page.closing.signal.aborted;
  }

  close() {
    this.page.close();
    byId("piece").replaceChildren();
  }

  reload() {
    return this.corrector.change("GET", "answer");
  }

  async engrave(layout, answer) {
    if (this.askedLayouts.has(layout)) return;
    this.askedLayouts.add(layout);
    const notice = byId("engraving-notice");
    notice.replaceChildren(htmlElement("p", "hint", "Engraving the score…"));
    try {
      const { systems, glyphs, font } = await (answer ?? ask("GET", `pieces/${this.id}/engravings/${layout}`));
      if (this.closed) return;
      notice.replaceChildren();
      byId("glyphs").firstElementChild.insertAdjacentHTML("beforeend", glyphs);
      if (font) byId("signs-font").textContent = font;
      this.page.addEngravings(systems);
    } catch (error) {
      notice.replaceChildren(htmlElement("p", "warning", `Piano roll only: ${error.message}`));
    }
  }
}
