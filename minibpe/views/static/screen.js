// A text box is as tall as its text.
function fitTextBoxes(view) {
  for (const box of view?.querySelectorAll(".widget-textarea textarea") ?? []) {
    box.style.height = "auto";
    if (box.scrollHeight) box.style.height = `${box.scrollHeight + 2}px`;
  }
}

export default {
  render({ model, el }) {
    const fit = () => fitTextBoxes(el.closest(".minibpe-live"));
    const buttons = () => [...el.querySelectorAll("[data-send]")];
    const show = () => {
      const focused = buttons().indexOf(document.activeElement);
      el.innerHTML = model.get("html");
      buttons()[focused]?.focus({ preventScroll: true });
      // Following a link inside a widget would reload JupyterLab.
      for (const link of el.querySelectorAll("a")) link.target = "_blank";
      fit();
    };
    el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take Enter from a button
    model.on("change:html", show);
    new ResizeObserver(() => {
      el.closest(".minibpe-live")?.addEventListener("input", fit);
      requestAnimationFrame(fit);
    }).observe(el);
    el.onclick = (event) => {
      const button = event.target.closest("[data-send]");
      if (button) model.send(JSON.parse(button.dataset.send));
    };
    linkOnHover(el);
    show();
  },
};
