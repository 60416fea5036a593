for (const frame of document.querySelectorAll(".zoom")) {
  const image = frame.querySelector("img");
  let scale = 1, x = 0, y = 0;
  const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
  const draw = () => {
    x = clamp(x, frame.clientWidth * (1 - scale), 0);
    y = clamp(y, frame.clientHeight * (1 - scale), 0);
    image.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
  };
  const zoom = (factor, event) => {
    const box = frame.getBoundingClientRect();
    const atX = event ? event.clientX - box.left : box.width / 2;
    const atY = event ? event.clientY - box.top : box.height / 2;
    const ratio = clamp(scale * factor, 1, 12) / scale;
    [scale, x, y] = [scale * ratio, atX - (atX - x) * ratio, atY - (atY - y) * ratio];
    draw();
  };
  for (const button of frame.querySelectorAll("button")) {
    button.addEventListener("click", () => zoom(Number(button.dataset.factor)));
  }
  image.addEventListener("dblclick", (event) => zoom(2, event));
  image.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 300), event);
  }, { passive: false });
  image.addEventListener("pointermove", (event) => {
    if (!event.buttons) return;
    [x, y] = [x + event.movementX, y + event.movementY];
    draw();
  });
}
