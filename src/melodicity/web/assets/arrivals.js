/* Files that are dropped or picked: music to analyse, and label files to apply. */

import { byId } from "../../outputs/report/assets/elements.js";
import { counted, problem, toast } from "./messages.js";
import { ask } from "./server.js";

const LABEL_FILE = /\.(csv|tsv)$/i;
const FILES_AT_ONCE = 2; // so that one that hangs does not hold up the others

export function listenForFiles(app) {
  const hasFiles = ({ dataTransfer }) => dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    byId("dropping").hidden = false;
  });
  addEventListener("dragleave", ({ relatedTarget }) => {
    if (!relatedTarget) byId("dropping").hidden = true;
  });
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    byId("dropping").hidden = true;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    receive(app, await droppedFiles(event.dataTransfer));
  });
  addEventListener("click", ({ target }) => target.dataset.picks && byId(target.dataset.picks).click());
  for (const picker of [byId("files"), byId("label-files")]) {
    picker.onchange = () => {
      receive(app, [...picker.files], picker.id === "label-files" ? /./ : LABEL_FILE);
      picker.value = "";
    };
  }
}

/** The files of a drop, with those inside its folders. */
async function droppedFiles({ items }) {
  const within = async (entry) => {
    if (entry.name.startsWith(".")) return [];
    if (entry.isFile) return [await new Promise((done, fail) => entry.file(done, fail))];
    const [reader, found] = [entry.createReader(), []];
    for (;;) {
      const batch = await new Promise((done, fail) => reader.readEntries(done, fail));
      if (!batch.length) return found;
      for (const inner of batch) found.push(...(await within(inner)));
    }
  };
  const lists = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => (item.webkitGetAsEntry()?.isDirectory ? within(item.webkitGetAsEntry()) : [item.getAsFile()]));
  return (await Promise.all(lists)).flat();
}

async function receive(app, files, labelNames = LABEL_FILE) {
  const music = files.filter(({ name }) => !labelNames.test(name));
  byId("problems").replaceChildren();
  if (music.length > 1) await app.go("#/");
  const added = await addMusic(app, music);
  if (music.length === 1 && added.length) await app.go(added.length === 1 ? `#/${added[0]}` : "#/");
  for (const file of files.filter((its) => !music.includes(its))) await applyLabels(app, file);
}

/** Returns the ids of the new pieces. A book of tunes gives several. */
async function addMusic(app, files) {
  const [bar, words] = byId("progress").children;
  const [waiting, reading, added] = [[...files], new Set(), []];
  const showProgress = () => {
    const done = files.length - waiting.length - reading.size;
    byId("progress").hidden = done === files.length;
    if (files.length > 1) Object.assign(bar, { max: files.length, value: done });
    else bar.removeAttribute("value");
    const count = files.length > 1 ? `${done} of ${files.length} done. ` : "";
    words.textContent = `${count}Reading ${[...reading].map(({ name }) => name).join(", ")}…`;
  };
  const work = async () => {
    for (let file = waiting.shift(); file; file = waiting.shift()) {
      reading.add(file);
      showProgress();
      try {
        added.push(...(await upload(app, "pieces", file)).added);
        if (files.length > 1) await app.library.refresh();
      } catch (error) {
        problem(error.message);
      }
      reading.delete(file);
      showProgress();
    }
  };
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, work));
  return added;
}

async function applyLabels(app, file) {
  try {
    const { corrected, problems } = await upload(app, "labels", file, { open: app.open?.id ?? "" });
    problems.forEach(problem);
    await (app.open ? app.open.reload() : app.library.refresh());
    if (corrected.length)
      toast(`${file.name} was applied to ${corrected.length > 1 ? counted(corrected.length, "piece") : corrected[0]}.`);
  } catch (error) {
    problem(error.message);
  }
}

function upload(app, path, file, more = {}) {
  const { mostBytes } = app.settings;
  if (file.size > mostBytes) throw new Error(`${file.name}: too large: the limit for a file is ${mostBytes >> 20} MB`);
  return ask("POST", `${path}?${new URLSearchParams({ name: file.name, ...more })}`, file);
}
