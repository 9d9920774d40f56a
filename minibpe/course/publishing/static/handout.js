// On paper a stepper cannot be stepped, so each is printed at its end, and put back afterwards.
addEventListener("beforeprint", () => {
  for (const stepper of document.querySelectorAll(".minibpe:has(> .mb-bar)")) {
    const slider = stepper.querySelector(".mb-bar input");
    const step = slider.value;
    stepper.rewind(true);
    addEventListener("afterprint", () => {
      slider.value = step;
      slider.dispatchEvent(new Event("input"));
    }, { once: true });
  }
});
