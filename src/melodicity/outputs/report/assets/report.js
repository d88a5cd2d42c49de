/* Starts a report, from the data that is packed into it. */

import { byId } from "./elements.js";
import { Page } from "./page.js";
import { Piece } from "./piece.js";

const packed = Uint8Array.from(atob(byId("data").textContent), (character) => character.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
window.page = new Page(new Piece(await new Response(unpacked).json()));
document.body.dataset.ready = true;
