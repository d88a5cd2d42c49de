/* Asking the server. A request that fails throws an error whose message can be shown as it is. */

const UNREACHABLE = "melodicity is no longer running. Start it again: your pieces and corrections are saved.";

/** `body` is a file, which goes as it is, or an object. */
export async function request(method, path, body) {
  const content = body === undefined || body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(`/api/${path}`, { method, body: content }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function ask(method, path, body) {
  return (await request(method, path, body)).json();
}
