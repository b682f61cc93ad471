// One player serves all buttons, so that one file plays at a time.
const player = new Audio();
let playing = null;

function stop() {
  player.pause();
  if (playing) playing.textContent = "▶";
  playing = null;
}

player.onended = stop;
player.onerror = () => {
  const button = playing;
  stop();
  if (!button) return;
  button.disabled = true;
  button.textContent = "!";
  button.title = "The file has moved, or this browser cannot play its format";
};

document.onclick = ({ target }) => {
  if (!target.dataset.audio) return;
  const wasPlaying = target === playing;
  stop();
  if (wasPlaying) return;
  playing = target;
  target.textContent = "■";
  player.src = target.dataset.audio;
  player.play().catch(() => {}); // A failure reaches onerror too.
};
