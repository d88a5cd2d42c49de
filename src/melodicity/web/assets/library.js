/* The first screen: the examples, and the list of pieces that have been opened. */

import { byId, htmlElement } from "../../outputs/report/assets/elements.js";
import { counted, iconButton, problem, toast } from "./messages.js";
import { ask } from "./server.js";

export class Library {
  constructor(app) {
    this.pieces = [];
    for (const button of byId("examples").querySelectorAll("button")) {
      button.onclick = () =>
        ask("POST", `examples/${button.dataset.example}`)
          .then(({ added }) => app.go(`#/${added[0]}`))
          .catch((error) => problem(error.message));
    }
    byId("download-all").onclick = () => app.downloads.show();
    byId("remove-all").onclick = () => {
      const question = `Remove ${counted(this.pieces.length, "piece")} from this list? Your own files are not touched.`;
      if (confirm(question)) this.remove(this.pieces);
    };
  }

  async refresh() {
    const { pieces } = await ask("GET", "pieces");
    this.pieces = pieces;
    byId("library").hidden = !pieces.length;
    byId("pieces").replaceChildren(...pieces.map((piece) => this.row(piece)));
  }

  row(piece) {
    const { id, name, verdict, corrections } = piece;
    const facts = [verdict, corrections && counted(corrections, "correction")].filter(Boolean).join(" · ");
    const link = htmlElement("a", "", htmlElement("b", "", name), htmlElement("span", "hint", facts));
    link.href = `#/${id}`;
    const remove = iconButton("✕", `Remove ${name} from this list`, () => this.remove([piece]));
    return htmlElement("li", "bar", link, remove);
  }

  async remove(pieces) {
    try {
      for (const { id } of pieces) await ask("DELETE", `pieces/${id}`);
      await this.refresh();
      const kept = pieces.some(({ corrections }) => corrections) ? " Corrections come back with the same file." : "";
      toast(`Removed ${pieces.length === 1 ? pieces[0].name : counted(pieces.length, "piece")}.${kept}`);
    } catch (error) {
      problem(error.message);
    }
  }
}
