/* Starts the app, and shows the screen that the address names: `#/`, `#/PIECE` or `#/PIECE/ONSET`. */

import { byId } from "../../outputs/report/assets/elements.js";
import { listenForFiles } from "./arrivals.js";
import { Downloads } from "./downloads.js";
import { Finder } from "./finder.js";
import { Library } from "./library.js";
import { problem, toast } from "./messages.js";
import { OpenPiece } from "./open-piece.js";
import { ask } from "./server.js";

class App {
  constructor(settings) {
    this.settings = settings;
    this.library = new Library(this);
    this.downloads = new Downloads(this);
    this.finder = new Finder(this);
    listenForFiles(this);
    addEventListener("popstate", () => this.show());
    for (const button of document.querySelectorAll("[data-closes]")) {
      button.onclick = () => button.closest("dialog").close();
    }
  }

  go(hash) {
    if (hash !== location.hash) history.pushState(null, "", hash);
    return this.show();
  }

  async show() {
    const visit = Symbol();
    this.visit = visit;
    const [, id, onset] = location.hash.match(/^#\/(\w+)(?:\/([\d.]+))?$/) ?? [];
    document.body.ariaBusy = true;
    const content = id && (await OpenPiece.fetch(id).catch(({ message }) => problem(message)));
    if (!content) await this.library.refresh().catch(({ message }) => problem(message));
    if (this.visit !== visit) return; // the user has gone on meanwhile
    this.open?.close();
    toast("");
    byId("home").hidden = Boolean(content);
    for (const part of ["piece", "back"]) byId(part).hidden = !content;
    this.open = content ? new OpenPiece(this, id, content) : undefined;
    document.title = content ? `${content.name} · melodicity` : "melodicity";
    // The keys now work the player, and Tab starts from the top of the new screen.
    const heading = byId(content ? "piece" : "home").querySelector("h1");
    Object.assign(heading, { tabIndex: -1 }).focus({ preventScroll: true });
    scrollTo(0, 0);
    if (content && onset) this.open.page.goToBar(this.open.page.piece.barAt(Number(onset)));
    document.body.ariaBusy = false;
  }
}

window.app = new App(await ask("GET", "settings"));
await window.app.show();
document.body.dataset.ready = true;
