// Talking to Python, which does all the mathematics.

const UNREACHABLE = "The explorer's server does not answer. Start it again on the same port: " +
  "your points stay in this page.";

/** Resolves to the answer, or to {error} with a sentence for the user. */
export async function ask(path, body) {
  // Too few points is an ordinary state of this page, and no error for the browser to log.
  const headers = { Prefer: "status=200" };
  const options = body && { method: "POST", headers, body: body instanceof Blob ? body : JSON.stringify(body) };
  try {
    const response = await fetch(`explorer/${path}`, options);
    const answer = await response.json();
    return answer.detail ? { error: answer.detail } : answer;
  } catch {
    return { error: UNREACHABLE };
  }
}

/** Wraps a job so that one runs at a time. Calls made meanwhile become one more run, afterwards. */
export function newestOnly(job) {
  let running = false, wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await job();
      }
    } finally {
      running = false;
    }
  };
}
