// Not a module, since a browser runs no module from a file: address.

if (location.protocol === "file:") {
  for (const part of document.body.children) part.hidden = part.id !== "not-served";
}
