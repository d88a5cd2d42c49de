/* The dialog that takes the results away. */

import { byId, htmlElement } from "../../outputs/report/assets/elements.js";
import { problem, withStatus } from "./messages.js";
import { request } from "./server.js";

const KEEP_MILLISECONDS = 60_000; // the browser may still be asking where to save the file

export class Downloads {
  constructor(app) {
    this.app = app;
    this.dialog = byId("downloads");
    this.form = this.dialog.querySelector("form");
    this.fields = this.form.elements;
    this.form.onsubmit = (event) => event.preventDefault();
    this.fields.scope.oninput = () => this.offerFormats();
    for (const button of this.form.querySelectorAll("button[value]")) {
      button.onclick = () => {
        if (!this.form.reportValidity()) return;
        const pieces = this.fields.scope.value === "all" ? app.library.pieces : [app.open];
        withStatus(byId("download-status"), "Working…", () =>
          this.save(
            button.value.split(" "),
            pieces.map(({ id }) => id),
          ),
        );
      };
    }
  }

  async show() {
    const { library, open } = this.app;
    const { scope } = this.fields;
    scope.value = open ? "open" : "all";
    scope.options[0].disabled = !open;
    byId("download-status").replaceChildren();
    this.offerFormats();
    this.dialog.showModal();
    await library.refresh().catch(({ message }) => problem(message));
    scope.options[1].text = `All pieces (${library.pieces.length})`;
  }

  /** For one piece, only what its own format allows. Among many, a piece that cannot take a format gets MIDI. */
  offerFormats() {
    const formats = this.fields.scope.value === "open" ? this.app.open.formats : {};
    for (const output of ["rest", "roles"]) {
      const select = this.fields[output];
      for (const option of select.options)
        option.hidden = option.disabled = formats[output]?.includes(option.value) === false;
      if (select.selectedOptions[0].disabled)
        select.value = [...select.options].find(({ disabled }) => !disabled).value;
    }
  }

  /** Returns what to tell the user. */
  async save(outputs, pieces) {
    const { melody, rest, roles, mood, take, transpose, range, guide, single_line, written_order } = this.fields;
    const response = await request("POST", "downloads", {
      pieces,
      outputs,
      suffixes: { melody: melody.value, rest: rest.value, roles: roles.value },
      mood: mood.value,
      options: {
        with_doublings: take.value === "doublings",
        karaoke: take.value === "karaoke",
        guide: guide.checked,
        transpose: Number(transpose.value),
        range: range.value.trim() || null,
        single_line: single_line.checked,
        written_order: written_order.checked,
      },
    });
    const { name, remarks } = JSON.parse(response.headers.get("Melodicity-Download"));
    const href = URL.createObjectURL(await response.blob());
    Object.assign(htmlElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_MILLISECONDS);
    return [`Downloaded ${name}`, ...remarks].join("\n");
  }
}
