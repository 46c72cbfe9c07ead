// Lets a test watch and delay what the page asks Python, whether by fetch or through a worker.

const traffic = window.traffic = {
  sent: [],
  unanswered: 0,
  holding: null,
  held: [],
  release() {
    this.holding = null;
    for (const send of this.held.splice(0)) send();
  },
};

function gate(path, body, send) {
  const route = path.split("?")[0];
  traffic.sent.push([route, route === "table" ? "" : body]);
  traffic.unanswered += 1;
  if (route === traffic.holding || traffic.held.length) traffic.held.push(send);
  else send();
}

// A timer runs only once the page has drawn the answer, and sent whatever was waiting for it.
const answered = () => setTimeout(() => { traffic.unanswered -= 1; });

const { fetch: realFetch } = window, { postMessage: realPost } = Worker.prototype;

window.fetch = async (url, options) => {
  if (options?.method !== "POST") return realFetch(url, options);
  await new Promise((send) => gate(url.replace("explorer/", ""), options.body, send));
  try {
    const response = await realFetch(url, options), answer = await response.json();
    return { headers: response.headers, json: async () => answer };
  } finally {
    answered();
  }
};

Worker.prototype.postMessage = function (request) {
  this.addEventListener("message", answered);
  gate(request.path, new TextDecoder().decode(request.bytes), () => realPost.call(this, request));
};

navigator.clipboard.writeText = async (text) => { window.copied = text; };
