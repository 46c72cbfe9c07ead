// Talking to Python, which does all the mathematics. It runs in the local server or, on an
// exported site, in a worker of this page. The requests and the answers are the same.

const UNREACHABLE = "The explorer's server does not answer. Start it again on the same port: " +
  "your points stay in this page.";
const STOPPED = { detail: "The run was stopped.", stopped: true };

/** One Python in this browser. It answers in the order in which it is asked. */
class PythonWorker {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  #waiting = [];
  ended = false;

  constructor() {
    this.#worker.onmessage = ({ data }) => data.crash
      ? this.end({ detail: data.crash, passing: true })
      : this.#waiting.shift()({ ...JSON.parse(data.answer), printed: data.printed });
    this.#worker.onerror = () =>
      this.end({ detail: "Python did not start. Is the site's folder python there, and is this browser up to date?", passing: true });
  }

  get busy() {
    return this.#waiting.length > 0;
  }

  ask(request) {
    this.#worker.postMessage(request);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  end(answer) {
    this.#worker.terminate();
    this.ended = true;
    for (const resolve of this.#waiting.splice(0)) resolve(answer);
  }
}

// Users' solvers get a Python to themselves, which can be ended while the other draws the page.
const workers = { lab: null, users: null };
let exported = false, edition = null, onNewEdition, usersRequest = null;

function worker(name) {
  if (!workers[name] || workers[name].ended) workers[name] = new PythonWorker();
  return workers[name];
}

export const warmUpForUsersCode = () => exported && worker("users");

/** Ends a request that runs a user's solver, if there is one. */
export function stop() {
  if (workers.users?.busy) workers.users.end(STOPPED);
  usersRequest?.abort();
}

/** What the page offers. `onChange` is called when the server has been restarted on something else. */
export async function fetchOpening(onChange) {
  try {
    const response = await fetch("explorer/opening.json", { cache: "no-cache" });
    const opening = await response.json();
    edition = response.headers.get("Edition");
    exported = opening.exported;
    onNewEdition = onChange;
    if (exported) worker("lab");
    return { ...opening, edition };
  } catch {
    return { error: "The explorer cannot load explorer/opening.json. Reload the page to try again." };
  }
}

async function askServer(path, body, forUser) {
  const request = new AbortController();
  if (forUser) usersRequest = request;
  try {
    // Too few points is an ordinary state of this page, and no error for the browser to log.
    const headers = { Prefer: "status=200" };
    const response = await fetch(`explorer/${path}`, { method: "POST", headers, body, signal: request.signal });
    if ((response.headers.get("Edition") ?? edition) !== edition) onNewEdition();
    return await response.json();
  } catch {
    return request.signal.aborted ? STOPPED : { detail: UNREACHABLE, passing: true };
  }
}

async function askWorker(path, body, forUser, code) {
  try {
    const bytes = typeof body === "string" ? new TextEncoder().encode(body) : new Uint8Array(await body.arrayBuffer());
    return await worker(forUser ? "users" : "lab").ask({ path, bytes, code });
  } catch (error) {
    return { detail: error.message, passing: true };
  }
}

/**
 * Resolves to the answer, or to {error} with a sentence for the user. `forUser` marks a request
 * that runs a user's solver. The editor's `code` goes only to a worker, and never to a server.
 */
export async function ask(path, body, { forUser = false, code = "" } = {}) {
  const content = body instanceof Blob ? body : JSON.stringify(body);
  const answer = await (exported ? askWorker(path, content, forUser, code) : askServer(path, content, forUser));
  return { ...answer, error: answer.detail };
}

/**
 * Makes a view's `update`. `request` gives the arguments of `ask` for the present state, and
 * `show` gets the answer. One request is in flight at a time, and after it only the newest is
 * sent. If nothing that Python needs has changed, the view is only redrawn.
 */
export function following(request, show, redraw) {
  let running = false, asked = null;
  const wanted = () => {
    const given = request();
    return { given, key: JSON.stringify([given, edition]) };
  };
  return async () => {
    redraw();
    if (running) return;
    running = true;
    try {
      let next = wanted(), passing = false;
      while (next.key !== asked) {
        asked = next.key;
        const answer = await show(() => ask(...next.given));
        passing = answer.passing || answer.stopped;
        redraw();
        next = wanted();
      }
      if (passing) asked = null; // the same request may do better next time
    } finally {
      running = false;
    }
  };
}
