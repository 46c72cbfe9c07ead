// Says why the page cannot start. This is no module, since those are what fails to load.

function showOnly(id) {
  const show = () => { for (const part of document.body.children) part.hidden = part.id !== id; };
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", show);
  else show();
}

if (location.protocol === "file:") showOnly("not-served");
else addEventListener("error", ({ target }) => target.type === "module" && showOnly("not-started"), { capture: true });
