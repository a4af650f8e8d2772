export function Wall() {
  return <main class="wall" tabIndex={-1} />;
}
